# Healthy and four inner-race diameters, for the Naive Bayes paper.
defaults:
  - cwru
  - _self_

faults: [healthy, inner]
diameters_mil: [7, 14, 21, 28]
loads_hp: [0, 1, 2, 3]
healthy_loads_hp: [0]
label_by: fault_and_diameter
