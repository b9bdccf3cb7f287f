_target_: bearinglab.active.strategies.LeastConfidence
