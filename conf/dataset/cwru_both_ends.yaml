# cwru_faults from both sensors: the one opposite the fault is a healthy example.
defaults:
  - cwru_faults
  - _self_

channels: [DE, FE]
far_end_is_healthy: true
