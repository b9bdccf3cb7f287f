_target_: bearinglab.evaluation.splits.ByBearing
test_share: 0.3 # of the bearings of each class
