_target_: bearinglab.experiments.tuning.search.Search
# Laid out like the config. Each leaf is {low, high}, optionally with log or step, or {choices}.
space:
  classifier:
    n_estimators: {low: 5, high: 500, log: true}
size: classifier.n_estimators # recommend its smallest good value; null: the best trial
tolerance: 0.01 # how far below the best score is still good
metric: accuracy # or confident_accuracy, macro_f1
trials: 20 # in total, earlier commands and other workers included
folds: 5
prune_margin: 0.05 # give up on a trial this far below the tolerance
study: null # null: named after the settings and the data
storage: optuna.db # a file, or postgresql+psycopg://host/database
worker: 0 # for parallel workers: bearinglab tune -m 'search.worker=range(4)'
