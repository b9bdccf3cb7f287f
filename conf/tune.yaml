defaults:
  - config
  - search: forest_size
  - _self_
