# @package _global_
defaults:
- al_forest
- override /dataset: cwru_7mil
- override /features: emd
- override /classifier: forest
- override /strategy: entropy
- override /split: time
- override /protocol: al_forest
name: al_forest_tuned
classifier:
  n_estimators: 5
held_out:
  seed: 0
  sides: dbc932d33c4a7b43435086e7d24a2e3a3aec83f962b5a368d4934776fe8997f1
