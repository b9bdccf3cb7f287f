# Healthy, inner, ball and outer, for the active-learning paper.
defaults:
  - cwru
  - _self_

diameters_mil: [7]
