# @package _global_
# "Bearing fault diagnosis based on active learning and random forest".
# dataset.loads_hp=[2] selects the paper's own 1750 rpm records.
defaults:
  - override /dataset: cwru_7mil
  - override /features: emd
  - override /classifier: forest
  - override /strategy: entropy
  - override /split: random_80
  - override /protocol: al_forest

name: al_forest
repeats: 20
window:
  samples: 4096
  per_class: 100
