"""Vibration files as users save them: one channel at a time, with its sampling rate."""

from bearinglab.datasets.readers.formats import is_recording_file
from bearinglab.datasets.readers.reading import ChannelInfo, list_channels, read_recording

__all__ = ["ChannelInfo", "is_recording_file", "list_channels", "read_recording"]
