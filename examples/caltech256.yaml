# The full experiment of Khalifa, Zhang and Sejdić: train the SISTA-RNN on
# Caltech-256 (Griffin, Holub and Perona), then recover spectrograms with it.
#
#   chirpline run examples/caltech256.yaml
#
# The 1.2 GB archive is streamed and never unpacked; the frames and their
# measurements take 2.5 GB in the output folder. This file is tested against an
# archive of the same layout on a loopback server, not against the real one.
output: out/caltech256
ingest:
  train:
    source: https://data.caltech.edu/records/nyy15-4j048/files/256_ObjectCategories.tar
    checksum: md5:67b4f42ca05d46448c6bb8ecd2220f6d
  test:
    # Six spectrograms in the manner of the paper's figure 2.
    sinusoids: {source: "builtin:sinusoids", count: 6}
preprocess: {size: 128, validation: 0.2}
measure: {rows: 32, sensing: fixed}
train: {recipe: paper, layers: 3, batch: 50, epochs: 100}
evaluate:
  # homotopy-oracle is given each frame's true first column, as in the paper.
  methods: [sista-rnn, homotopy, homotopy-oracle, sista, linear]
  limit: 100
