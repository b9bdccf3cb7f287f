"""The report of `diagnose` and `trend`: which machine, how bad, since when, and the evidence."""
