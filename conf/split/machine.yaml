_target_: bearinglab.evaluation.by_machine.ByMachine
test: null # the machine to test on; null: each in rotation
# Of that machine's bearings, which are then not tested. Above 0, a learning curve starts from all
# the other machines' labels and asks about these.
pool_share: 0.0
