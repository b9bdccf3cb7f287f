defaults:
  - /classifier@baseline: gaussian_nb
  - _self_

_target_: bearinglab.experiments.learning_curve.LearningCurve
initial_per_class: 2
queries: 40 # the budget: labels asked for after the initial ones
batch_size: 1
targets: [0.9, 0.95] # accuracies to count the labels to

labeller:
  _target_: bearinglab.experiments.labeller.Labeller
  unit: window # or recording: what one answer labels
  error_rate: 0.0 # share of answers that name another class
  abstain_rate: 0.0 # share of queries that cost an answer and give no label

# The run goes on to the budget, to measure what each rule would have given up.
stopping:
  stable_predictions:
    _target_: bearinglab.active.stopping.StablePredictions
    tolerance: 0.01
    patience: 5
    wait_share: 0.4 # the wait grows to this share of the answers, up to 20
  no_uncertainty:
    _target_: bearinglab.active.stopping.NoUncertainty
    tolerance: 0.01
    patience: 5
