# The paper's recipe on photographs, scored also on spectrograms as the paper does.
# docs/accuracy.md has the scores and describes the data, which goes in examples/data.
output: out/photos-paper
ingest:
  train: data/photos/train
  test:
    photos: data/photos/test
    sinusoids: data/frames/sinusoids.npy
    speech: data/frames/speech.npy
measure: {matrix: data/frames/sensing.npy}
train: {recipe: paper, steps: 2000}
