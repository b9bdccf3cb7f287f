al_forest:
  window: {}
  noise: {}
  imbalance: {}
  dataset: {}
  features: {}
  classifier: {}
  strategy: {}
  split: {}
  protocol: {}
naive_bayes:
  window: {}
  noise: {}
  imbalance: {}
  dataset: {}
  features: {}
  classifier: {}
  strategy: {}
  split: {}
  protocol: {}
tune:
  split: {}
  search: {}
