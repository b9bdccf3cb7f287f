# @package _global_
# Yi, Chen and Hou (2017), "Fault diagnosis of rolling element bearing using Naive Bayes classifier".
# dataset.healthy_loads_hp=[0,1,2,3] selects the paper's 20 records.
defaults:
  - /features@protocol.rivals.count_nb.features: raw
  - /classifier@protocol.rivals.count_nb.classifier: count_nb
  - /features@protocol.rivals.unit_rms_nb.features: raw
  - /classifier@protocol.rivals.unit_rms_nb.classifier: gaussian_nb
  - /features@protocol.rivals.svm.features: raw
  - /classifier@protocol.rivals.svm.classifier: svm
  - /features@protocol.rivals.svm_fractal.features: fractal
  - /classifier@protocol.rivals.svm_fractal.classifier: svm
  - /features@protocol.rivals.svm_wavelet_packet.features: wavelet_packet
  - /classifier@protocol.rivals.svm_wavelet_packet.classifier: svm
  - override /dataset: cwru
  - override /features: raw
  - override /classifier: gaussian_nb
  - override /split: random
  - override /protocol: holdout

name: naive_bayes
dataset:
  faults: [healthy, inner]
  diameters_mil: [7, 14, 21, 28]
  loads_hp: [0, 1, 2, 3]
  healthy_loads_hp: [0]
  label_by: fault_and_diameter
window:
  rate_hz: native # as in the paper, which takes the 48 kHz healthy records for 12 kHz
protocol:
  label: naive_bayes
  rivals:
    unit_rms_nb:
      features:
        unit_rms: true
