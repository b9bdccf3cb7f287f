_target_: bearinglab.features.spectrum.SpectrumBands
bands: 64
