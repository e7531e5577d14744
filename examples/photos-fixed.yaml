# Photographs through one given ±1 matrix.
# docs/accuracy.md has the score and describes the data, which goes in examples/data.
output: out/photos-fixed
ingest:
  train: data/photos/train
  test:
    photos: data/photos/test
measure: {matrix: data/frames/sensing.npy}
