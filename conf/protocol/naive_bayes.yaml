defaults:
  - holdout
  - /features@rivals.count_nb.features: raw
  - /classifier@rivals.count_nb.classifier: count_nb
  - /features@rivals.unit_rms_nb.features: raw
  - /classifier@rivals.unit_rms_nb.classifier: gaussian_nb
  - /features@rivals.svm.features: raw
  - /classifier@rivals.svm.classifier: svm
  - /features@rivals.svm_fractal.features: fractal
  - /classifier@rivals.svm_fractal.classifier: svm
  - /features@rivals.svm_wavelet_packet.features: wavelet_packet
  - /classifier@rivals.svm_wavelet_packet.classifier: svm
  - _self_

shown: [accuracy, balanced_accuracy, macro_f1]
rivals:
  unit_rms_nb:
    features:
      unit_rms: true
