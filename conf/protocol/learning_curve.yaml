defaults:
  - /classifier@baseline: gaussian_nb
  - _self_

_target_: bearinglab.experiments.learning_curve.LearningCurve
initial_per_class: 2
queries: 40 # the budget: labels asked for after the initial ones
batch_size: 1
