"""A trained classifier with everything needed to apply it to raw signal."""
