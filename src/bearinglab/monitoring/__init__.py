"""One measuring point over time: baselines, alarms and their sources."""
