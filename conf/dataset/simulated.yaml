_target_: bearinglab.datasets.simulated.Simulated
seed: 0
bearings_per_class: 8
healthy_bearings: null # null: as many as of each fault
speeds_rpm: [1500, 1800, 2100] # one recording of each bearing at each speed
severity: [0.3, 1.5] # range of impact RMS over noise RMS
seconds: 4.0
rate_hz: 12000
