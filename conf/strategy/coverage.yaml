_target_: bearinglab.active.coverage.Coverage
