"""Reading any supported file as recordings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from bearinglab.datasets.readers.choosing import EACH, candidates, choose, choose_tacho
from bearinglab.datasets.readers.formats import open_source
from bearinglab.datasets.readers.rates import settle_rate
from bearinglab.datasets.readers.roles import TimeAxis
from bearinglab.datasets.readers.signals import Signal, SignalReader, best_rate
from bearinglab.datasets.readers.source import Role
from bearinglab.datasets.readers.speed_channels import flagged, speed_columns, with_speed
from bearinglab.datasets.readers.timing import Timing
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.domain.units import known_unit
from bearinglab.support.settings import Count, Positive, check


@dataclass(frozen=True)
class ChannelInfo:
    """What a file says about one channel. `shaft_rpm` is a header's, not a speed channel's."""

    name: str
    position: int
    n_samples: int
    rate_hz: float | None = None
    shaft_rpm: float | None = None
    units: str | None = None


def read_recording(
    path: Path,
    *,
    channel: str | None = None,
    rate_hz: float | None = None,
    tacho: str | None = None,
    pulses_per_turn: int = 1,
) -> Recording:
    """One channel of a file, or several together.

    Parameters
    ----------
    channel : a name, a unique part of one or a position from 0; several of these with commas
        between them; or `all`. Needed only if the file has several vibration channels
    rate_hz : needed only if the file gives no sampling rate
    tacho : the channel with a tachometer's signal, if its name does not give it away
    pulses_per_turn : of that signal

    Examples
    --------
    >>> np.save("pump.npy", np.random.default_rng(0).normal(size=(4000, 3)))
    >>> read_recording(Path("pump.npy"), channel="0,2", rate_hz=8000).samples.shape
    (4000, 2)
    """
    return _together(_read(Path(path), _text(channel), rate_hz, tacho, pulses_per_turn))


def read_recordings(
    path: Path,
    *,
    channel: str | None = None,
    rate_hz: float | None = None,
    tacho: str | None = None,
    pulses_per_turn: int = 1,
) -> list[Recording]:
    """Like `read_recording`, but no `channel`, or `each`, gives one recording per channel.

    Examples
    --------
    >>> np.save("pump.npy", np.random.default_rng(0).normal(size=(4000, 2)))
    >>> [each.channels for each in read_recordings(Path("pump.npy"), rate_hz=8000)]
    [('column 0',), ('column 1',)]
    """
    wanted = _text(channel) or EACH
    recordings = _read(Path(path), wanted, rate_hz, tacho, pulses_per_turn)
    return recordings if wanted.lower() == EACH else [_together(recordings)]


def list_channels(path: Path) -> list[ChannelInfo]:
    """The channels that could be vibration, in the file's order.

    Examples
    --------
    >>> np.savez("pump.npz", DE=np.random.default_rng(0).normal(size=4000), fs=8000)
    >>> [(each.name, each.rate_hz) for each in list_channels(Path("pump.npz"))]
    [('DE', 8000.0)]
    """
    path = Path(path)
    channels = []
    with open_source(path) as source:
        reader = SignalReader(path, source)
        scanned: dict[tuple[TimeAxis | None, int | None], tuple[int, Timing | None]] = {}
        for position in candidates(path, reader.columns):
            column = reader.columns[position]
            key = (reader.axis_of(position), column.n_samples)
            if key not in scanned:
                scanned[key] = reader.scan(position)
            n_samples, timing = scanned[key]
            rate = best_rate(column, timing)
            rate_hz, units = rate.hz if rate else None, known_unit(column.unit)
            channels.append(
                ChannelInfo(column.name, position, n_samples, rate_hz, column.shaft_rpm, units)
            )
    return channels


def _text(option: object) -> str:
    return "" if option is None else str(option).strip()


def _read(
    path: Path, channel: str, rate_hz: float | None, tacho: str | None, pulses_per_turn: int
) -> list[Recording]:
    """One recording per chosen channel."""
    if rate_hz is not None:
        check(f"The sampling rate of {path}", rate_hz, Positive)
    if pulses_per_turn != 1:
        check("--pulses-per-turn", pulses_per_turn, Count)
    with open_source(path) as source:
        reader = SignalReader(path, source)
        columns = reader.columns
        named = [choose_tacho(path, columns, _text(tacho))] if _text(tacho) else []
        for position in named:
            columns[position].role = Role.TACHO
        positions = choose(path, columns, channel)
        for position in positions:
            if reader.axis_of(position) is None:
                settle_rate(path, columns[position].rate, rate_hz)  # Fail before a long read.
        speeds = {p: named or speed_columns(columns, columns[p]) for p in positions}
        sole_speeds = [found[0] for found in speeds.values() if len(found) == 1]
        try:
            signals = reader.read([*positions, *sole_speeds])
        except BearingLabError:
            if named or not sole_speeds:
                raise
            # A speed column that nobody asked for must not cost the vibration.
            signals = reader.read(positions)

    recordings = []
    take = str(path) if channel.lower() == EACH and len(positions) > 1 else None
    for position in positions:
        recording, found = _recording(path, signals[position], rate_hz, take), speeds[position]
        if len(found) == 1 and found[0] in signals:
            recording = with_speed(recording, signals[found[0]], pulses_per_turn)
        elif found:
            names = " or ".join(columns[p].name for p in found)
            recording = flagged(recording, f"has no speed from {names}: name one with --tacho")
        recordings.append(recording)
    return recordings


def _recording(path: Path, signal: Signal, rate_hz: float | None, take: str | None) -> Recording:
    column, timing = signal.column, signal.timing
    return Recording(
        name=str(path),
        take=take,
        samples=signal.samples,
        rate_hz=settle_rate(path, signal.rate, rate_hz),
        channels=(column.name,),
        units=known_unit(column.unit),
        machine=column.machine,
        point=column.point,
        time=column.time or (timing.start if timing else None),
        shaft_rpm=column.shaft_rpm,
        tags={"channel": column.name},
        flags=column.flags + (timing.flags() if timing else ()),
    )


def _together(recordings: Sequence[Recording]) -> Recording:
    first = recordings[0]
    if len(recordings) == 1:
        return first
    for other in recordings[1:]:
        if difference := _difference(first, other):
            raise BearingLabError(
                f"In {first.name}, {first.channels[0]} and {other.channels[0]} cannot be read "
                f"together: {difference}. Use --channel each, or list those that belong together."
            )
    names = tuple(each.channels[0] for each in recordings)
    return replace(
        first,
        samples=np.column_stack([each.samples for each in recordings]),
        channels=names,
        units=first.units if all(each.units == first.units for each in recordings) else None,
        point=first.point if all(each.point == first.point for each in recordings) else None,
        take=None,
        tags={"channel": ",".join(names)},
        flags=tuple(dict.fromkeys(flag for each in recordings for flag in each.flags)),
    )


def _difference(one: Recording, other: Recording) -> str | None:
    """Why two channels are not one measurement, if they are not."""
    if one.rate_hz != other.rate_hz:
        return f"they are sampled at {one.rate_hz:g} and {other.rate_hz:g} Hz"
    if len(one.samples) != len(other.samples):
        return f"they have {len(one.samples):,} and {len(other.samples):,} samples"
    if one.time and other.time and abs(one.time - other.time).total_seconds() > one.seconds:
        return f"they start at {one.time} and {other.time}"
    if one.shaft_rpm and other.shaft_rpm and one.shaft_rpm != other.shaft_rpm:
        return f"they were taken at {one.shaft_rpm:g} and {other.shaft_rpm:g} rpm"
    return None
