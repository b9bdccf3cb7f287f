# Another base classifier: classifier@classifier.estimator=forest
defaults:
  - /classifier@estimator: logistic
  - _self_

_target_: bearinglab.classifiers.calibrated.Calibrated
folds: 4
