# Needs the `minirocket` extra and features=raw; experiment=minirocket sets that.
_target_: bearinglab.classifiers.minirocket.MiniRocket
n_kernels: 10000
