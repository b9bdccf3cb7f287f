# @package _global_
# Each pipeline under the papers' split, by load, and by bearing.
defaults:
  - override /dataset: cwru_faults
  - override /features: envelope
  - override /classifier: calibrated
  - override /split: bearing
  - override /protocol: leakage

name: leakage
repeats: 12
