_target_: bearinglab.features.time_domain.TimeStatistics
amplitude: true # false leaves out RMS and peak-to-peak, which depend on units
