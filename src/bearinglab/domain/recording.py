"""Vibration from one sensor or several, and what is known about it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from typing import Protocol, runtime_checkable

import numpy as np

from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.signs import Signs
from bearinglab.domain.speed import STATED, SpeedProfile
from bearinglab.support.settings import Positive, check


@dataclass(frozen=True)
class Conditions:
    """What a feature extractor may know besides the samples."""

    rate_hz: float
    shaft_rpm: float | None = None
    orders: FaultOrders | None = None
    signs: Signs | None = field(default=None, repr=False)  # digests of datasets take the repr
    """What the whole recording shows, if its speed has been measured."""


@dataclass(frozen=True, kw_only=True, eq=False)
class RecordingInfo:
    """A recording without its samples."""

    name: str
    rate_hz: float
    label: str | None = None
    bearing: str | None = None
    """The physical bearing."""
    take: str | None = None
    """Shared by channels recorded at the same moment. Defaults to the name."""
    channels: tuple[str, ...] = ()
    """The channels' names, if they have any."""
    units: str | None = None
    """Of the samples, such as `g`, `m/s2` or `mm/s`."""
    machine: str | None = None
    point: str | None = None
    """Where on the machine the sensors sit."""
    time: datetime | None = None
    """When the first sample was taken. A time without a zone is given this computer's."""
    shaft_rpm: float | None = None
    """The mean, if the speed varies."""
    rpm_source: str = STATED
    """Where `shaft_rpm` comes from: `stated`, `measured` or `tacho`."""
    speed_profile: SpeedProfile | None = None
    orders: FaultOrders | None = None
    load: str | None = None
    tags: Mapping[str, str] = field(default_factory=dict)
    flags: tuple[str, ...] = ()
    """Doubts about the signal's quality, shown beside results."""
    levels_db: tuple[float, ...] = ()
    """Band levels, measured when a dataset is surveyed. A model knows its machines by them."""
    signs: Signs | None = None
    """Its evidence of damage, gathered along with its measured speed."""

    @property
    def known_bearing(self) -> str | None:
        """The physical bearing, or else the machine's point, which seldom changes its bearing."""
        if not self.bearing and self.machine and self.point:
            return f"{self.machine}/{self.point}"
        return self.bearing

    @property
    def counted_bearing(self) -> str:
        """What a split keeps together. A take of an unknown bearing counts as one of its own."""
        return self.known_bearing or self.take or self.name

    def conditions(self, rate_hz: float | None = None) -> Conditions:
        return Conditions(rate_hz or self.rate_hz, self.shaft_rpm, self.orders, self.signs)


@dataclass(frozen=True, kw_only=True, eq=False)
class Recording(RecordingInfo):
    """Samples of one channel or several, and whatever is known about them.

    Parameters
    ----------
    samples
        Shape (n_samples,) or (n_samples, n_channels); any finite numbers.
    name
        What results call it.
    rate_hz
        The sampling rate. The other fields may be missing, and are then never assumed.

    Examples
    --------
    >>> axes = Recording(name="pump", samples=np.eye(100, 2), rate_hz=50, channels=("x", "y"))
    >>> axes.seconds, [each.channels for each in axes.each_channel()]
    (2.0, [('x',), ('y',)])
    """

    samples: np.ndarray

    def __post_init__(self) -> None:
        check(f"The sampling rate of {self.name}", self.rate_hz, Positive)
        if self.shaft_rpm is not None:
            check(f"The shaft speed of {self.name}", self.shaft_rpm, Positive)
        # Datasets hand over what their tables hold, such as 3 or NumPy's types; files store text.
        for name in ("name", "label", "bearing", "take", "load", "machine", "point"):
            object.__setattr__(self, name, _as_text(getattr(self, name)))
        for name in ("rate_hz", "shaft_rpm"):
            if isinstance(value := getattr(self, name), np.generic):
                object.__setattr__(self, name, value.item())
        if self.time is not None:
            object.__setattr__(self, "time", with_zone(self.time))
        try:
            samples = np.asarray(self.samples)
            samples = samples.astype(float) if samples.dtype == object else samples
        except (TypeError, ValueError) as error:
            raise BearingLabError(
                f"{self.name} holds values that are not numbers ({error}). "
                "Give real numbers, with one column per channel."
            ) from error
        if samples.ndim == 2 and 1 in samples.shape:
            samples = samples.ravel()
        is_upright = samples.ndim == 1 or (samples.ndim == 2 and len(samples) > samples.shape[1])
        if not is_upright or samples.size == 0 or samples.dtype.kind not in "fiu":
            raise BearingLabError(
                f"{self.name} holds {samples.dtype} values of shape {samples.shape}. "
                "Give real numbers, with one column per channel."
            )
        samples = np.ascontiguousarray(samples, np.result_type(samples.dtype, np.float32))
        if not (np.isfinite(samples.min()) and np.isfinite(samples.max())):
            gap = np.unravel_index(np.argmin(np.isfinite(samples)), samples.shape)
            position = int(gap[0])
            raise BearingLabError(
                f"{self.name} has {samples[gap]} at sample {position} "
                f"({position / self.rate_hz:.3f} s). Cut the gap out or record again."
            )
        object.__setattr__(self, "samples", samples)
        object.__setattr__(self, "channels", tuple(map(str, self.channels)))
        if self.channels and len(self.channels) != len(self.signals):
            raise BearingLabError(
                f"{self.name} has {len(self.signals)} channels, but {len(self.channels)} names "
                "for them. Give one name for each column."
            )

    @property
    def seconds(self) -> float:
        """The duration."""
        return len(self.samples) / self.rate_hz

    @property
    def signals(self) -> np.ndarray:
        """The samples as a view of shape (n_channels, n_samples)."""
        return np.atleast_2d(self.samples.T)

    def each_channel(self) -> list[Recording]:
        """One recording per channel. They are named apart, and share a take and so a bearing."""
        if self.samples.ndim == 1:
            return [self]
        is_named = len(set(self.channels)) == self.samples.shape[1]
        names = self.channels if is_named else map(str, range(self.samples.shape[1]))
        take = self.take or self.name
        return [
            replace(self, name=f"{self.name}:{name}", samples=signal, channels=(name,), take=take)
            for name, signal in zip(names, self.signals, strict=True)
        ]

    def info(self) -> RecordingInfo:
        return RecordingInfo(**{f.name: getattr(self, f.name) for f in fields(RecordingInfo)})


def with_zone(time: datetime) -> datetime:
    """The same reading of the clock. With a zone on each, all times sort together."""
    if not isinstance(time, datetime):
        raise BearingLabError(f"The time is {time!r}. Give a datetime.")
    # pandas' times are datetimes too, but refuse `astimezone` while they have no zone.
    return time if time.tzinfo else datetime.combine(time.date(), time.time()).astimezone()


def _as_text(value: object) -> str | None:
    """A column of whole numbers with gaps holds floats: 3.0 is the class 3, and NaN is none."""
    if isinstance(value, float | np.floating):
        return None if np.isnan(value) else str(value).removesuffix(".0")
    return None if value is None else str(value)


@runtime_checkable
class Dataset(Protocol):
    def recordings(self) -> Iterable[Recording]:
        """The same recordings in the same order on every call; yield them to save memory."""
