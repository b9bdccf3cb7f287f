_target_: bearinglab.classifiers.svm.Svm
C: 1.0
kernel: rbf
gamma: scale
