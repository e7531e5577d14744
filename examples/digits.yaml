# Spoken digits with the default settings, from the Free Spoken Digit Dataset
# (Jackson and others, CC BY-SA 4.0), laid out as digits/train/7/7_theo_12.wav.
# For any other folder with a subfolder per class:
#   chirpline run examples/digits.yaml --set featurex.train=FOLDER --set featurex.test=FOLDER
output: out/digits
featurex:
  train: data/digits/train
  test: data/digits/test
