_target_: bearinglab.datasets.cwru.Cwru
ends: [drive] # drive, fan: where the faulty bearing sits
faults: [healthy, inner, outer, ball]
diameters_mil: [7, 14, 21] # and 28
loads_hp: [0] # 0, 1, 2, 3: about 1797, 1772, 1750, 1730 rpm
healthy_loads_hp: null # null: the same as loads_hp
rates_hz: [12000] # of the fault records, 12000 or 48000; the healthy ones are all 48000
clocks: [6, 3, 12] # positions of outer-race faults, in order of preference
every_clock: false # false: only the first listed position that was recorded
channels: [near] # near (the sensor at the faulty end), DE, FE, BA
far_end_is_healthy: false # true: the sensor opposite a fault counts as a healthy example
exclude: [] # record numbers
label_by: fault # or fault_and_diameter
