# @package _global_
# "Bearing fault diagnosis based on active learning and random forest".
# dataset.loads_hp=[2] selects the paper's own 1750 rpm records.
defaults:
  - override /dataset: cwru
  - override /features: emd
  - override /classifier: forest
  - override /strategy: entropy
  - override /split: random

name: al_forest
repeats: 20
dataset:
  diameters_mil: [7]
window:
  per_class: 100
split:
  test_size: 80
  stratify: false
protocol:
  initial_per_class: 10
  queries: 60
