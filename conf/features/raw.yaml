_target_: bearinglab.features.time_domain.RawSamples
unit_rms: false
