# @package _global_
defaults:
- al_forest
- override /dataset: cwru_7mil
- override /features: emd
- override /classifier: forest
- override /strategy: entropy
- override /split: random_80
- override /protocol: al_forest
name: al_forest_tuned
classifier:
  n_estimators: 25
