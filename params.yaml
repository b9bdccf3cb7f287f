# What `dvc exp run -S` can set. Everything else is in conf/.
seed: 0
repeats: 20
tuning:
  trials: 12
  tolerance: 0.005
