_target_: bearinglab.evaluation.grouped_splits.ByDataset
test: null # the part to test on; null: each in rotation
