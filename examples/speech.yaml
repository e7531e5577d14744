# Spectrograms of speech through one given ±1 matrix, trained on recordings.
# docs/accuracy.md has the score and describes the data, which goes in examples/data.
output: out/speech
ingest:
  train: data/digits/train
  test:
    speech: data/frames/speech.npy
measure: {matrix: data/frames/sensing.npy}
