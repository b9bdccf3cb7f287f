defaults:
  - holdout
  - /features@rivals.published.features: published
  - /classifier@rivals.published.classifier: forest
  - _self_

_target_: bearinglab.experiments.yes_no.YesNo
shown: [macro_auroc, auroc_inner, auroc_outer, auroc_ball]
