# The three experiments of Medel, Savakis and Ghoraani at the paper's size: 200
# signals, 30,000 windows and 130 atoms a class. See docs/features.md.
output: out/chirps
featurex:
  train: builtin:chirps
  test: builtin:chirps
