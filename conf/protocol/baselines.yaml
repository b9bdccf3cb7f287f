# Beside both papers' methods and two strong baselines, which need the extras `minirocket` and `cnn`.
# Drop a rival with ~protocol.rivals.cnn.
defaults:
  - holdout
  - /features@rivals.emd_forest.features: emd
  - /classifier@rivals.emd_forest.classifier: forest
  - /features@rivals.raw_naive_bayes.features: raw
  - /classifier@rivals.raw_naive_bayes.classifier: gaussian_nb
  - /features@rivals.minirocket.features: raw
  - /classifier@rivals.minirocket.classifier: minirocket
  - /features@rivals.cnn.features: raw
  - /classifier@rivals.cnn.classifier: cnn
  - _self_

rivals:
  minirocket:
    features:
      unit_rms: true
  cnn:
    features:
      unit_rms: true
