defaults:
  - holdout
  - /split@splits.random_windows: random
  - /split@splits.load: load
  - /features@rivals.envelope_forest.features: envelope
  - /classifier@rivals.envelope_forest.classifier: forest
  - /features@rivals.emd_forest.features: emd
  - /classifier@rivals.emd_forest.classifier: forest
  - /features@rivals.wavelet_packet_svm.features: wavelet_packet
  - /classifier@rivals.wavelet_packet_svm.classifier: svm
  - /features@rivals.raw_naive_bayes.features: raw
  - /classifier@rivals.raw_naive_bayes.classifier: gaussian_nb
  - _self_

_target_: bearinglab.experiments.leakage_table.LeakageTable
