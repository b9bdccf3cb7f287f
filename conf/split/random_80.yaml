# The active-learning paper's test set.
defaults:
  - random
  - _self_

test_size: 80
stratify: false
