# One end's faults at four loads, with a class for each fault and diameter.
defaults:
  - cwru
  - _self_

faults: [inner, outer, ball]
diameters_mil: [7, 14, 21, 28]
loads_hp: [0, 1, 2, 3]
label_by: fault_and_diameter
