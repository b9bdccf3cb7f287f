_target_: bearinglab.experiments.holdout.Holdout
label: main # what tables call the experiment's own features and classifier
rivals: {} # name: {features, classifier}
