_target_: bearinglab.datasets.files.Files
path: null # a folder, or a manifest in CSV or xlsx
skip_unlabelled: true # if some recordings have labels, the others are not even read
# These fill in what the manifest or a file leaves open.
rate_hz: null
rpm: null
bearing_type: null # such as 6205, or "bpfi=5.415,bpfo=3.585,bsf=2.357,ftf=0.398"
channel: null # a name, a unique part of one, or a position from 0
