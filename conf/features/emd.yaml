_target_: bearinglab.features.emd.EmdEnergies
n_imfs: 4
siftings: 10
