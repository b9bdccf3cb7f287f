_target_: bearinglab.evaluation.grouped_splits.ByRecording
test_share: 0.3 # of the recordings of each class
