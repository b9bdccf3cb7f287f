# For features other than `findings`, it is its fallback: classifier@classifier.fallback=logistic
defaults:
  - /classifier@fallback: forest
  - _self_

_target_: bearinglab.classifiers.informed.Informed
