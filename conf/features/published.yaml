_target_: bearinglab.features.published.PublishedFeatures
