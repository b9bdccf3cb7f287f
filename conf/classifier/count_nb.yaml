_target_: bearinglab.classifiers.count_nb.CountNaiveBayes
n_bins: 10
alpha: 1.0
