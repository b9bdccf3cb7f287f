"""Following a recording's speed, and undoing its changes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.domain.signs import Signs
from bearinglab.domain.speed import MEASURED, TACHO, SpeedProfile
from bearinglab.dsp.angle_domain import at_equal_angles
from bearinglab.dsp.line_search.evidence import SURE_LEAD, Evidence, evidence_in, gather_evidence
from bearinglab.dsp.line_search.shafts import SPEED_TOLERANCE
from bearinglab.dsp.speed_doubts import is_plainly_steady, may_be_smeared
from bearinglab.dsp.speed_search import find_speed, sharpen_speed
from bearinglab.dsp.speed_shapes import SLICES, STEADY
from bearinglab.dsp.speed_traces import Traces
from bearinglab.dsp.spikes import without_spikes

FEWEST_TURNS, FEWEST_SAMPLES = 8, 1024
# A long recording is followed in stretches, which bounds the memory.
STRETCH_SAMPLES, STRETCH_TURNS, LONGEST_STRETCH = 2**20, 100, 2**24
TRACKED_ORDERS, USUAL_RPM = 40, 1800
TRACKED_BINS = (768, 32768)
TRACKED_SHARE = 1 / 6  # of the sampling rate, at most
STEADY_SPREAD = 0.001  # the standard deviation below which a measured speed counts as steady


@dataclass(frozen=True)
class Followed:
    """What one stretch shows once its changes of speed are undone."""

    evidence: Evidence
    speed: np.ndarray | None = None
    """Over its mean, in equal slices of time. None if it is steady."""


class Course(NamedTuple):
    """What following a whole recording gives."""

    speed: np.ndarray | None  # over its mean; None if it is steady
    rpm: float | None  # that mean
    rpm_source: str
    signs: Signs


def steadied(recording: Recording) -> Recording:
    """The recording as its machine would give it at the mean speed; itself if that is steady.

    The samples are taken at equal steps of shaft angle, and keep their number and rate. The speed
    comes from `speed_profile` or else from the signal. The result holds the profile that was used.

    Examples
    --------
    >>> time = np.arange(24000) / 12000
    >>> ramp = SpeedProfile(np.array([0.0, 2.0]), np.array([1200.0, 2400.0]))
    >>> sweep = np.sin(2 * np.pi * (20 * time + 5 * time**2))
    >>> fan = Recording(name="fan", samples=sweep, rate_hz=12000, speed_profile=ramp)
    >>> int(np.abs(np.fft.rfft(steadied(fan).samples)).argmax()), round(steadied(fan).shaft_rpm)
    (60, 1800)
    """
    if recording.speed_profile and recording.speed_profile.is_applied:
        return recording
    return along(course_of(recording), recording)


def along(course: Course, recording: Recording) -> Recording:
    """`steadied`, for a course that is known already."""
    speed, rpm, source, _ = course
    if speed is None:
        return recording
    return replace(
        recording,
        samples=at_equal_angles(mended_signals(recording), speed).T,
        shaft_rpm=rpm,
        rpm_source=source,
        speed_profile=replace(_profile(recording, rpm * speed), is_applied=True) if rpm else None,
    )


def track_speed(recording: Recording) -> SpeedProfile:
    """The shaft speed over time, from the recording's speed channel or from its vibration.

    Parameters
    ----------
    recording
        Its `shaft_rpm`, if any, says roughly which of the lines is the shaft's. If there is none
        and the lines do not tell, `BearingLabError` is raised.

    Returns
    -------
    SpeedProfile
        The speed in rpm against the time in seconds.

    Examples
    --------
    >>> time = np.arange(48000) / 12000
    >>> angle = 2 * np.pi * (20 * time + 2.5 * time**2)
    >>> noise = np.random.default_rng(0).standard_normal(48000)
    >>> samples = noise + sum(np.sin(order * angle) for order in range(1, 6))
    >>> track = track_speed(Recording(name="fan", samples=samples, rate_hz=12000, shaft_rpm=1750))
    >>> track.at(np.array([1, 3])).round(-1).tolist()
    [1500.0, 2100.0]
    """
    if recording.speed_profile and recording.speed_profile.is_applied:
        return recording.speed_profile
    speed, rpm, *_ = course_of(recording)
    if not rpm:
        raise BearingLabError(
            f"{recording.name}: no line can be told to be the shaft's. Give a rough speed."
        )
    return _profile(recording, rpm * (STEADY if speed is None else speed))


def stretches(recording: Recording) -> Iterator[Recording]:
    """Equal parts that are short enough to follow, each with its share of the speed profile."""
    per_turn = recording.rate_hz * 60 / recording.shaft_rpm if recording.shaft_rpm else 0
    longest = int(np.clip(STRETCH_TURNS * per_turn, STRETCH_SAMPLES, LONGEST_STRETCH))
    start_s, whole = 0.0, recording.speed_profile
    for samples in np.array_split(recording.samples, -(-len(recording.samples) // longest)):
        stretch = replace(recording, samples=samples)
        if whole and not whole.is_applied:
            profile = whole.between(start_s, start_s + stretch.seconds)
            stretch = replace(stretch, speed_profile=profile, shaft_rpm=profile.mean_rpm or None)
        start_s += stretch.seconds
        yield stretch


def is_idle(stretch: Recording) -> bool:
    """Whether its speed profile shows too few turns for any line."""
    profile = stretch.speed_profile
    return profile is not None and profile.mean_rpm / 60 * stretch.seconds < FEWEST_TURNS - 1


def mended_signals(recording: Recording) -> np.ndarray:
    """Its signals without spikes, which resampling would widen past recognition."""
    return np.array([without_spikes(signal) for signal in recording.signals])


def follow(stretch: Recording, signals: np.ndarray) -> Followed:
    """The evidence in a stretch's `signals` (n_channels, n_samples), at whatever speed it ran."""

    def at(speed: np.ndarray | None) -> Followed:
        evidence = gather_evidence(
            signals if speed is None else at_equal_angles(signals, speed),
            rate_hz=stretch.rate_hz,
            rpm=stretch.shaft_rpm,
            orders=stretch.orders,
        )
        return Followed(evidence, speed)

    profile, measured = stretch.speed_profile, None
    if profile and not profile.is_applied:
        measured = _varying(_sliced(profile, stretch.seconds))
    first = at(measured)
    is_known = profile is not None and measured is None
    if is_known or len(stretch.samples) < 2 * FEWEST_SAMPLES or is_plainly_steady(first.evidence):
        return first
    traces = Traces.of(signals, _tracked_bins(stretch))
    if measured is not None:
        speed = sharpen_speed(traces, measured)
        return first if speed is measured else at(_varying(speed))
    found = find_speed(traces, may_wander=may_be_smeared(first.evidence))
    return first if found is None else _anywhere_in_range(at(found))


def _anywhere_in_range(followed: Followed) -> Followed:
    """A speed that is stated for a run-up may be its first or its top speed, not the mean."""
    stated, speed = followed.evidence, followed.speed
    if speed is None or not stated.stated_hz:
        return followed
    without_shaft = next(each for each in stated.explanations if np.isnan(each.shaft.bin))
    if stated.chosen.score - without_shaft.score > SURE_LEAD:
        return followed
    free = evidence_in(stated.lines, None, stated.orders)
    if free.shaft_hz and _passes(free.shaft_hz * speed, stated.stated_hz):
        return Followed(free, speed)
    return followed


def _passes(speed: np.ndarray, stated: float) -> bool:
    return bool(speed.min() * (1 - SPEED_TOLERANCE) < stated < speed.max() * (1 + SPEED_TOLERANCE))


def _mean_hz(followed: Followed) -> float | None:
    """As measured, or else the likeliest with which the course passes the stated speed."""
    evidence, speed = followed.evidence, followed.speed
    if evidence.speed_source == MEASURED:
        return evidence.shaft_hz
    shaft = evidence.explanations[0].shaft
    if speed is None or not evidence.stated_hz or not shaft.is_seen:
        return None
    likeliest = float(shaft.bin / evidence.lines.bins_per_hz)
    return likeliest if _passes(likeliest * speed, evidence.stated_hz) else None


def course_of(recording: Recording) -> Course:
    """Follow the speed through every stretch."""
    pieces: list[np.ndarray] = []
    means, signs, varies = [], [], False
    for stretch in stretches(recording):
        signals, profile = mended_signals(stretch), stretch.speed_profile
        is_blank = len(stretch.samples) < FEWEST_SAMPLES or not np.ptp(signals, axis=1).any()
        followed = None if is_blank or is_idle(stretch) else follow(stretch, signals)
        varies |= followed is not None and followed.speed is not None
        piece = STEADY if followed is None or followed.speed is None else followed.speed
        if profile:
            piece = piece * profile.mean_rpm
        elif pieces:
            piece = piece * max(pieces[-1][-1], 0.01) / max(piece[0], 0.01)
        pieces.append(piece)
        if followed:
            signs.append(followed.evidence.signs)
        if followed and (hz := _mean_hz(followed)):
            means.append(60 * hz / piece.mean())
    speed = np.concatenate(pieces)
    mean, source = float(speed.mean()), recording.rpm_source
    if recording.speed_profile and (source == TACHO or not means):
        rpm: float | None = mean
    elif means:
        rpm, source = float(np.median(means)) * mean, MEASURED
    else:
        rpm = recording.shaft_rpm
    varies |= speed.std() > STEADY_SPREAD * mean
    typical = Signs(*np.median(signs, axis=0).tolist()) if signs else Signs()
    return Course(speed / mean if varies else None, rpm, source, typical)


def _sliced(profile: SpeedProfile, seconds: float) -> np.ndarray:
    """The mean of each slice, over that of all."""
    fine = (np.arange(4 * SLICES) + 0.5) / (4 * SLICES)
    speed = profile.at(fine * seconds).reshape(SLICES, -1).mean(axis=1)
    return np.asarray(speed / speed.mean())


def _varying(speed: np.ndarray) -> np.ndarray | None:
    return speed if speed.std() > STEADY_SPREAD else None


def _profile(recording: Recording, rpm: np.ndarray) -> SpeedProfile:
    return SpeedProfile((np.arange(len(rpm)) + 0.5) / len(rpm) * recording.seconds, rpm)


def _tracked_bins(stretch: Recording) -> int:
    turns = (stretch.shaft_rpm or USUAL_RPM) / 60 * stretch.seconds
    wanted = min(TRACKED_ORDERS * turns, TRACKED_SHARE * len(stretch.samples))
    return int(np.clip(wanted, *TRACKED_BINS))
