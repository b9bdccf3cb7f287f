# Needs the `cnn` extra and features=raw; experiment=cnn sets that.
_target_: bearinglab.classifiers.cnn.Cnn
epochs: 30
batch_size: 32
learning_rate: 0.003
