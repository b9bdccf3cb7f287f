# @package _global_
# A small 1-D convolutional network on standardised windows. Needs the `cnn` extra.
defaults:
  - override /features: raw
  - override /classifier: cnn
  - override /protocol: holdout

name: cnn
features:
  unit_rms: true
