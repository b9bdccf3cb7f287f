defaults:
  - learning_curve
  - _self_

initial_per_class: 10
queries: 60
targets: []
stopping: null
