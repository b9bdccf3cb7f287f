defaults:
  - forest_size
  - _self_

space:
  classifier:
    min_samples_leaf: {low: 1, high: 4}
    max_features: {choices: [sqrt, 0.6, 1.0]}
trials: 40
