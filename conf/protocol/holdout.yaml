_target_: bearinglab.experiments.holdout.Holdout
rivals: {} # name: {features, classifier}
