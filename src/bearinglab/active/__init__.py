"""The ask/tell learner and its query strategies."""
