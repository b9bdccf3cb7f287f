# @package _global_
# MiniRocket on standardised windows. Needs the `minirocket` extra.
defaults:
  - override /features: raw
  - override /classifier: minirocket
  - override /protocol: holdout

name: minirocket
features:
  unit_rms: true
