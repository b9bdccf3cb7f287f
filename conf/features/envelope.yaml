_target_: bearinglab.features.envelope.EnvelopeLines
