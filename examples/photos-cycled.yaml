# Photographs through a repeating set of ±1 matrices.
# docs/accuracy.md has the score and describes the data, which goes in examples/data.
output: out/photos-cycled
ingest:
  train: data/photos/train
  test:
    photos: data/photos/test
measure: {sensing: cycled}
