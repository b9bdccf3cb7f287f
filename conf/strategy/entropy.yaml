_target_: bearinglab.active.strategies.Entropy
