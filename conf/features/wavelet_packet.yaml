_target_: bearinglab.features.wavelet_packet.WaveletPacketEnergies
wavelet: db4
level: 3
