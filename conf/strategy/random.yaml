_target_: bearinglab.active.strategies.Random
