_target_: bearinglab.evaluation.splits.RandomWindows
test_size: 0.3 # a share, or a whole number of windows
stratify: true
