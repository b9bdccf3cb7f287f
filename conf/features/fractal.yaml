_target_: bearinglab.features.time_domain.FractalDimension
max_step: 10
