# A simulated fleet in which 2% of the bearings are faulty.
defaults:
  - simulated
  - _self_

bearings_per_class: 4
healthy_bearings: 588
speeds_rpm: [1800]
seconds: 3.0
