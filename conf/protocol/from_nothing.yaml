defaults:
  - learning_curve
  - _self_

initial_per_class: 0
queries: 60
targets: [0.95, 0.99]
