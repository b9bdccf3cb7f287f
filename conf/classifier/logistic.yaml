_target_: bearinglab.classifiers.logistic.Logistic
penalty: 0.1 # L2, against the mean loss
