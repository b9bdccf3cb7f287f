name: naive_bayes
seed: 0
repeats: 10
healthy: null
output_dir: null
workers: null
feature_cache: null
skip_finished: false
window:
  _target_: bearinglab.features.windowing.Windowing
  seconds: 1.0
  samples: 4096
  rate_hz: native
  overlap: 0.0
  per_class: null
noise:
  _target_: bearinglab.experiments.noise.Noise
  snr_db: null
  side: both
imbalance:
  _target_: bearinglab.evaluation.imbalance.Imbalance
  ratio: null
  rare: null
dataset:
  _target_: bearinglab.datasets.cwru.Cwru
  ends:
  - drive
  faults:
  - healthy
  - inner
  diameters_mil:
  - 7
  - 14
  - 21
  - 28
  loads_hp:
  - 0
  - 1
  - 2
  - 3
  healthy_loads_hp:
  - 0
  rates_hz:
  - 12000
  clocks:
  - 6
  - 3
  - 12
  every_clock: false
  channels:
  - near
  far_end_is_healthy: false
  exclude: []
  label_by: fault_and_diameter
features:
  _target_: bearinglab.features.time_domain.RawSamples
  unit_rms: false
classifier:
  _target_: bearinglab.classifiers.gaussian_nb.GaussianNaiveBayes
  var_smoothing: 1.0e-09
strategy:
  _target_: bearinglab.active.coverage.Coverage
split:
  _target_: bearinglab.evaluation.splits.RandomWindows
  test_size: 0.3
  stratify: true
protocol:
  _target_: bearinglab.experiments.holdout.Holdout
  rivals:
    count_nb:
      features:
        _target_: bearinglab.features.time_domain.RawSamples
        unit_rms: false
      classifier:
        _target_: bearinglab.classifiers.count_nb.CountNaiveBayes
        n_bins: 10
        alpha: 1.0
    unit_rms_nb:
      features:
        _target_: bearinglab.features.time_domain.RawSamples
        unit_rms: true
      classifier:
        _target_: bearinglab.classifiers.gaussian_nb.GaussianNaiveBayes
        var_smoothing: 1.0e-09
    svm:
      features:
        _target_: bearinglab.features.time_domain.RawSamples
        unit_rms: false
      classifier:
        _target_: bearinglab.classifiers.svm.Svm
        C: 1.0
        kernel: rbf
        gamma: scale
    svm_fractal:
      features:
        _target_: bearinglab.features.time_domain.FractalDimension
        max_step: 10
      classifier:
        _target_: bearinglab.classifiers.svm.Svm
        C: 1.0
        kernel: rbf
        gamma: scale
    svm_wavelet_packet:
      features:
        _target_: bearinglab.features.wavelet_packet.WaveletPacketEnergies
        wavelet: db4
        level: 3
      classifier:
        _target_: bearinglab.classifiers.svm.Svm
        C: 1.0
        kernel: rbf
        gamma: scale
  shown:
  - accuracy
  - balanced_accuracy
  - macro_f1
