defaults:
  - config
  - search: forest_size
  - _self_
  - override /experiment: envelope_forest
