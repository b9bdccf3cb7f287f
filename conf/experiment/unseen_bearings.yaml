# @package _global_
# The protocol of Vieira, Bauler, Rosa and Silva (arXiv 2509.22267), beside their features.
defaults:
  - override /dataset: cwru_both_ends
  - override /features: findings
  - override /classifier: informed
  - override /split: fault_size
  - override /protocol: yes_no

name: unseen_bearings
repeats: 100
