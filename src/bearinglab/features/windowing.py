"""Deciding where to cut recordings into windows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from annotated_types import Interval

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import RecordingInfo
from bearinglab.domain.windows import Windows
from bearinglab.dsp.resample import resampled_length
from bearinglab.support.settings import Count, Positive, ShareOrZero, check_settings


@dataclass(frozen=True)
class Windowing:
    """See the `window` block of conf/config.yaml for the meaning of each setting."""

    seconds: Positive = 1.0
    samples: Count | None = None
    rate_hz: Annotated[float, Interval(gt=10)] | Literal["lowest", "native"] = "lowest"
    overlap: ShareOrZero = 0.0
    per_class: Count | None = None

    def __post_init__(self) -> None:
        check_settings(self, "window.")

    def plan(self, recordings: Sequence[RecordingInfo], n_samples: Sequence[int]) -> Windows:
        """Lay windows over recordings that have `n_samples` each at their own rates."""
        rates = self._rates(recordings)
        lengths = [self.samples or max(1, round(self.seconds * rate)) for rate in rates]
        last_starts = [
            _last_start(*each) for each in zip(recordings, n_samples, rates, lengths, strict=True)
        ]
        if self.per_class is None:
            starts = [
                np.arange(0, last + 1, max(1, round(length * (1 - self.overlap))))
                for last, length in zip(last_starts, lengths, strict=True)
            ]
        else:
            starts = _spread_per_class(recordings, last_starts, self.per_class)
        return Windows(
            recordings=recordings,
            rates_hz=np.array(rates),
            lengths=np.array(lengths),
            recording=np.repeat(np.arange(len(recordings)), [len(s) for s in starts]),
            start=np.concatenate(starts),
        )

    def _rates(self, recordings: Sequence[RecordingInfo]) -> list[float]:
        native = [float(info.rate_hz) for info in recordings]
        if self.rate_hz == "native":
            return native
        return [min(native) if self.rate_hz == "lowest" else float(self.rate_hz)] * len(native)


def _last_start(info: RecordingInfo, n_samples: int, rate_hz: float, length: int) -> int:
    available = resampled_length(n_samples, from_hz=info.rate_hz, to_hz=rate_hz)
    if available < length:
        raise BearingLabError(
            f"{info.name} has {available} samples at {rate_hz:g} Hz, but one window needs "
            f"{length}. Record for longer or shorten the window."
        )
    return available - length


def _spread_per_class(
    recordings: Sequence[RecordingInfo], last_starts: Sequence[int], per_class: int
) -> list[np.ndarray]:
    """Share each class's windows among its recordings, evenly spaced in each."""
    members = defaultdict(list)
    for position, info in enumerate(recordings):
        members[info.label].append(position)
    starts = {}
    for positions in members.values():
        share, extra = divmod(per_class, len(positions))
        for rank, position in enumerate(positions):
            count, last = share + (rank < extra), last_starts[position]
            if count > last + 1:
                raise BearingLabError(
                    f"{recordings[position].name} holds {last + 1} distinct windows, but "
                    f"window.per_class={per_class} needs {count} from it. Lower that setting."
                )
            starts[position] = np.linspace(0, last, count).round().astype(np.int64)
    return [starts[position] for position in range(len(recordings))]
