# Add a part with +features@features.parts.fractal=fractal; drop one with ~features.parts.emd.
defaults:
  - emd@parts.emd
  - envelope@parts.envelope
  - statistics@parts.statistics
  - _self_

_target_: bearinglab.features.combined.Combined
