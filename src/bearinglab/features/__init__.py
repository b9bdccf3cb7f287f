"""Windows and the features extracted from them."""
