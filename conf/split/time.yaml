_target_: bearinglab.evaluation.grouped_splits.ByTime
test_share: 0.3 # of each recording
gap_s: 1.0
