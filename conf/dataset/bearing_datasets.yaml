# Needs the extra `datasets`, and a dataset built with `bearing-datasets build NAME`.
_target_: bearinglab.datasets.public.BearingDatasets
name: null
root: null # the folder of built datasets; null: the one that the package is set to
faults: [healthy, inner, outer, ball] # null: every class, such as cage or inner+outer
channels: null # null: those that hold acceleration, or else the nearest thing to it
far_sensors: false # true: also sensors away from the fault, under the fault's label
where: {} # values of the package's columns, as in +dataset.where.speed_rpm=[900,1500]
exclude: [] # signal or recording ids
# These fill in what the dataset leaves open.
rpm: null
bearing_type: null
