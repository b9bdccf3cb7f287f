"""The words of an analyst: recording, bearing, label, finding, errors."""
