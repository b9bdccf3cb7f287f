_target_: bearinglab.classifiers.gaussian_nb.GaussianNaiveBayes
var_smoothing: 1.0e-9
