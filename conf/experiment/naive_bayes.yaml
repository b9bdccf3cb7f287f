# @package _global_
# Yi, Chen and Hou (2017), "Fault diagnosis of rolling element bearing using Naive Bayes classifier".
# dataset.healthy_loads_hp=[0,1,2,3] selects the paper's 20 records.
defaults:
  - override /dataset: cwru_inner_sizes
  - override /features: raw
  - override /classifier: gaussian_nb
  - override /split: random
  - override /protocol: naive_bayes

name: naive_bayes
window:
  samples: 4096
  rate_hz: native # as in the paper, which takes the 48 kHz healthy records for 12 kHz
