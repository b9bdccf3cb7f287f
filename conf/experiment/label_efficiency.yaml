# @package _global_
# Labels needed for 11 CWRU classes, from none. The pool is three loads, the test set the fourth.
defaults:
  - override /dataset: cwru_sizes
  - override /features: spectrum
  - override /classifier: logistic
  - override /split: load
  - override /protocol: from_nothing

name: label_efficiency
repeats: 20
window:
  samples: 4096
