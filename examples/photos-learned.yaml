# Photographs through a repeating set of real matrices, trained with the network.
# docs/accuracy.md has the score and describes the data, which goes in examples/data.
output: out/photos-learned
ingest:
  train: data/photos/train
  test:
    photos: data/photos/test
measure: {sensing: learned}
