_target_: bearinglab.evaluation.grouped_splits.ByLoad
