_target_: bearinglab.evaluation.transfer.Transfer
by: load # or speed, or machine
source: null # a value or a list; null: all but the target
target: null # a value or a list. 2 stands for a load such as "2 hp"
apart: bearing # or recording: the same bearings on both sides, as in most papers
test_share: 0.3 # of each class's bearings (or recordings) that are in both source and target
speed_tolerance: 0.005 # the share by which a recording's speed may differ from a named one
