defaults:
  - _self_
  - dataset: simulated
  - features: findings
  - classifier: informed
  - strategy: coverage
  - split: bearing
  - protocol: learning_curve
  - experiment: null
  - override hydra/launcher: joblib
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

name: run
seed: 0
repeats: 10
healthy: null # the class that means no fault; null: one with a usual name, such as normal
output_dir: null # null: a new folder under outputs/
workers: null # null: every core, or a sweep job's share of them
feature_cache: null # null: the user's cache folder
skip_finished: false # true: reuse a finished run with the same config, code and data

window:
  _target_: bearinglab.features.windowing.Windowing
  seconds: 1.0
  samples: null # if set, replaces `seconds`
  rate_hz: lowest # resample to a rate in Hz or to the dataset's `lowest`, or keep each `native`
  overlap: 0.0 # share of a window that the next one repeats
  per_class: null # exactly this many evenly spaced windows per class; they may overlap

noise:
  _target_: bearinglab.experiments.noise.Noise
  snr_db: null # white noise at this signal-to-noise ratio; null: none
  side: both # or test: train on clean signals

imbalance:
  _target_: bearinglab.evaluation.imbalance.Imbalance
  ratio: null # training windows of the largest common class for each of a rare one; null: as it is
  rare: null # the classes to thin; null: all but the healthy ones

hydra:
  output_subdir: null
  job:
    name: ${stamp:}
  run:
    dir: .
  sweep:
    dir: ${or_new_folder:${output_dir}}
  help:
    template: |
      usage: bearinglab run [-m] [--cfg job] [--config-dir FOLDER] [group=option] [key=value] ...

      Groups and their options:

      $APP_CONFIG_GROUPS
      Keys, with the values that these arguments give:

      $CONFIG
      --hydra-help lists Hydra's own flags.
