# Spectrograms of tones through one given ±1 matrix.
# docs/accuracy.md has the score and describes the data, which goes in examples/data.
output: out/sinusoids
ingest:
  train: builtin:sinusoids
  test:
    sinusoids: data/frames/sinusoids.npy
measure: {matrix: data/frames/sensing.npy}
