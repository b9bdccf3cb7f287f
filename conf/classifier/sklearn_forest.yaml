_target_: bearinglab.classifiers.sklearn_forest.SklearnVotingForest
n_estimators: 100
max_features: sqrt
max_depth: null
min_samples_leaf: 1
