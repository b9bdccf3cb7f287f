# The 18 bearings with 7, 14 and 21 mil faults, at four loads, each from its own end's sensor.
defaults:
  - cwru
  - _self_

ends: [drive, fan]
faults: [inner, outer, ball]
loads_hp: [0, 1, 2, 3]
clocks: [6, 3]
