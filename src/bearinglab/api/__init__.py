"""The functions that `bearinglab` exports. They return objects and print nothing."""
