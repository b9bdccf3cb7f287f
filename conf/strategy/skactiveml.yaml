# Needs the extra: pip install '.[strategies]', run in the clone
_target_: bearinglab.active.scikit_activeml.ScikitActiveMl
name: CoreSet # any class of skactiveml.pool
settings: {} # its arguments, as in +strategy.settings.gamma=5
