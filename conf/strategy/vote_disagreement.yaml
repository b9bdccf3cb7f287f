_target_: bearinglab.active.committee.VoteDisagreement
members: 7
