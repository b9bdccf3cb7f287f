_target_: bearinglab.features.emd.EemdEnergies
n_imfs: 4
siftings: 10
trials: 50 # noisy copies of each window; time grows in proportion
noise: 0.2 # as a fraction of the window's RMS
seed: 0 # apart from the run's seed, so that a sweep over seeds shares cached features
