"""Vibration files as users save them, read as recordings."""

from bearinglab.datasets.readers.choosing import ALL, EACH
from bearinglab.datasets.readers.formats import is_recording_file
from bearinglab.datasets.readers.reading import (
    ChannelInfo,
    list_channels,
    read_recording,
    read_recordings,
)

__all__ = [
    "ALL",
    "EACH",
    "ChannelInfo",
    "is_recording_file",
    "list_channels",
    "read_recording",
    "read_recordings",
]
