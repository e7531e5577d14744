# Every stage, as small as it can be while still making several tasks.
ingest:
  train: {source: builtin:leaves, count: 200}
  test:
    sinusoids: {source: builtin:sinusoids, count: 4}
preprocess: {size: 32}
measure: {rows: 8, sensing: learned}
train: {steps: 80, batch: 47, layers: 2, validate_every: 20}
evaluate: {methods: [sista-rnn, homotopy, linear], limit: 4}
featurex:
  train: builtin:chirps
  test: builtin:chirps
  signals: 4
  windows: 300
  width: 6
  atoms: 10
  iterations: 3
