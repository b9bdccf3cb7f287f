_target_: bearinglab.features.emd.EmdEnergies
n_imfs: 4
siftings: 10
sifter: bearinglab # or emd_signal, the slower reference
