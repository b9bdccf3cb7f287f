"""Where each window came from: its recording, its bearing and its place in time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bearinglab.domain.recording import RecordingInfo


@dataclass(frozen=True, eq=False)
class Windows:
    """One row per window. `start` counts samples at the rate at which the window is cut."""

    recordings: Sequence[RecordingInfo]
    rates_hz: np.ndarray  # (n_recordings,)
    lengths: np.ndarray  # (n_recordings,)
    recording: np.ndarray  # (n_windows,) positions in `recordings`
    start: np.ndarray  # (n_windows,)

    def __len__(self) -> int:
        return len(self.recording)

    def subset(self, rows: np.ndarray) -> Windows:
        return replace(self, recording=self.recording[rows], start=self.start[rows])

    def column(self, value: Callable[[RecordingInfo], object]) -> np.ndarray:
        """`value` of each window's recording, as an object array."""
        return np.array([value(info) for info in self.recordings], dtype=object)[self.recording]

    def codes(self, key: Callable[[RecordingInfo], object]) -> np.ndarray:
        """One integer per window, equal where `key` of the recordings is equal."""
        _, codes = np.unique([str(key(info)) for info in self.recordings], return_inverse=True)
        return codes[self.recording]

    @cached_property
    def classes(self) -> list[str]:
        return sorted({info.label for info in self.recordings if info.label is not None})

    @cached_property
    def label(self) -> np.ndarray:
        """Positions in `classes`; -1 where there is no label."""
        position: dict[str | None, int] = {name: i for i, name in enumerate(self.classes)}
        return np.array([position.get(info.label, -1) for info in self.recordings])[self.recording]

    @cached_property
    def take(self) -> np.ndarray:
        return self.codes(lambda info: info.take or info.name)

    @cached_property
    def bearing(self) -> np.ndarray:
        return self.codes(lambda info: info.counted_bearing)

    @cached_property
    def observation(self) -> np.ndarray:
        """Equal for the channels that hear one bearing at one moment: the first's position."""
        firsts: dict[object, int] = {}
        keys = ((info.take or info.name, info.bearing, info.label) for info in self.recordings)
        return np.array([firsts.setdefault(key, i) for i, key in enumerate(keys)])[self.recording]

    @cached_property
    def start_s(self) -> np.ndarray:
        return self.start / self.rates_hz[self.recording]

    @cached_property
    def stop_s(self) -> np.ndarray:
        return (self.start + self.lengths[self.recording]) / self.rates_hz[self.recording]
