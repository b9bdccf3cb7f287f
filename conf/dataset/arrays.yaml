_target_: bearinglab.datasets.arrays.Arrays
path: null # an .npz file
# Names of arrays in that file or, without it, paths of .npy files.
X: X # a feature table or, with rate_hz, one window of samples per row
"y": "y" # the labels
groups: groups # each row's physical bearing; null if no two rows share one
rate_hz: null
# For features of fault orders.
rpm: null # a number, or an array with one per row
bearing_type: null # such as 6205
