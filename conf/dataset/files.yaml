_target_: bearinglab.datasets.files.Files
path: null # a folder, or a manifest in CSV or xlsx
skip_unlabelled: true # if some recordings have labels, the others are not even read
# These fill in what the manifest and the pattern leave open.
rate_hz: null
rpm: null
bearing_type: null # such as 6205, or "bpfi=5.415,bpfo=3.585,bsf=2.357,ftf=0.398"
channel: null # a name, a unique part of one, a position from 0, or all
units: null # of the samples as stored, such as g, mm/s or V
sensitivity: null # such as 100mV/g
pattern: null # what file names mean, such as "{machine}_{rpm}_{time}"
tacho: null # the channel with tachometer pulses or the speed
pulses_per_turn: null # of the tachometer; null is 1
