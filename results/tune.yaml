name: al_forest
seed: 0
repeats: 20
healthy: null
output_dir: null
workers: null
feature_cache: null
skip_finished: false
window:
  _target_: bearinglab.features.windowing.Windowing
  seconds: 1.0
  samples: 4096
  rate_hz: lowest
  overlap: 0.0
  per_class: 100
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
  - outer
  - ball
  diameters_mil:
  - 7
  loads_hp:
  - 0
  healthy_loads_hp: null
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
  label_by: fault
features:
  _target_: bearinglab.features.emd.EmdEnergies
  n_imfs: 4
  siftings: 10
  sifter: bearinglab
classifier:
  _target_: bearinglab.classifiers.forest.RandomForest
  n_estimators: 100
  max_features: sqrt
  max_depth: null
  min_samples_leaf: 1
strategy:
  _target_: bearinglab.active.strategies.Entropy
split:
  _target_: bearinglab.evaluation.grouped_splits.ByTime
  test_share: 0.3
  gap_s: 1.0
protocol:
  baseline:
    _target_: bearinglab.classifiers.gaussian_nb.GaussianNaiveBayes
    var_smoothing: 1.0e-09
  _target_: bearinglab.experiments.learning_curve.LearningCurve
  initial_per_class: 10
  queries: 60
  batch_size: 1
  targets: []
  labeller:
    _target_: bearinglab.experiments.labeller.Labeller
    unit: window
    error_rate: 0.0
    abstain_rate: 0.0
  stopping: null
search:
  _target_: bearinglab.experiments.tuning.search.Search
  space:
    classifier:
      n_estimators:
        low: 5
        high: 500
        log: true
  size: classifier.n_estimators
  tolerance: 0.01
  metric: accuracy
  trials: 20
  folds: 5
  prune_margin: 0.05
  study: null
  storage: optuna.db
  worker: 0
