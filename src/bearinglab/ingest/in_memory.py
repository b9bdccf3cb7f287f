"""Arrays and recordings that a caller already holds, under the same options as files."""

from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from bearinglab.datasets.files import Entry
from bearinglab.datasets.readers import ALL, EACH
from bearinglab.datasets.signal_options import SignalOptions
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording


def is_samples(source: Any) -> bool:
    """Whether `source` holds numbers, rather than paths or recordings."""
    if hasattr(source, "__array__"):
        return all(isinstance(first, Real) for first in np.asarray(source).flat[:1])
    is_filled = isinstance(source, list | tuple) and len(source) > 0
    return is_filled and (isinstance(source[0], Real) or is_samples(source[0]))


def as_recording(samples: Any, rate_hz: float | None) -> Recording:
    """A table's columns name its channels."""
    if rate_hz is None:
        raise BearingLabError("The signal has no sampling rate. Give rate_hz.")
    names = tuple(samples.columns) if hasattr(samples, "columns") and len(samples) > 1 else ()
    return Recording(name="The signal", samples=samples, rate_hz=rate_hz, channels=names)


def described(recording: Recording, options: SignalOptions) -> Recording:
    """`recording`, with what the options say of it. They win, as they do over a file."""
    if options.pattern or options.tacho is not None:
        raise BearingLabError("`pattern` and `tacho` apply to files. Give them to `load`.")
    if options.rate_hz not in (None, recording.rate_hz):
        raise BearingLabError(
            f"The sampling rate of {options.rate_hz:g} Hz contradicts {recording.name}, which has "
            f"{recording.rate_hz:g} Hz. Leave the rate out."
        )
    return Entry(Path(), recording.name, take=recording.take, **options.stated).describe(recording)


def chosen_channels(recording: Recording, channel: str | int | None) -> list[Recording]:
    """The whole recording, each of its channels, or the one with that name or position."""
    if channel is None or str(channel).lower() == ALL:
        return [recording]
    channels = recording.each_channel()
    if str(channel).lower() == EACH:
        return channels
    named = [each for each in channels if each.channels == (channel,)]
    if chosen := named or [each for i, each in enumerate(channels) if str(i) == str(channel)]:
        return chosen
    names = ", ".join(recording.channels or map(str, range(len(channels))))
    raise BearingLabError(f"{recording.name} has no channel {channel!r}. Choose from: {names}.")
