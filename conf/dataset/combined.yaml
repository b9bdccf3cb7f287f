# For split=dataset. Change a part with dataset@dataset.parts.second=files.
defaults:
  - /dataset@parts.first: cwru
  - /dataset@parts.second: simulated
  - _self_

_target_: bearinglab.datasets.combined.Combined
