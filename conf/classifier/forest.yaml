_target_: bearinglab.classifiers.sklearn_forest.SklearnVotingForest
n_estimators: 100
