"""Listing a signal's lines, and finding the speed and the families that explain them best."""
