_target_: bearinglab.active.strategies.Margin
