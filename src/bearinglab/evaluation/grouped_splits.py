"""Splits that hold out recordings, loads, stretches of time, datasets or fault sizes."""

from dataclasses import dataclass, replace

import numpy as np

from bearinglab.domain.bearing import HEALTHY
from bearinglab.domain.errors import BearingLabError, require_choice, require_number
from bearinglab.domain.windows import Windows
from bearinglab.evaluation.splits import (
    TEST,
    TRAIN,
    UNUSED,
    ByBearing,
    Fold,
    Split,
    hold_out_groups,
    hold_out_time,
    with_every_class,
)


@dataclass(frozen=True)
class ByRecording(ByBearing):
    """Holds out whole recordings; channels recorded together stay together."""

    def fold(self, windows: Windows, rng: np.random.Generator, repeat: int) -> Fold:
        sides = hold_out_groups(windows.take, windows.label, self.test_share, rng)
        return with_every_class(windows, sides, "recording", self.test_share, rng)


@dataclass(frozen=True)
class ByTime(ByBearing):
    """Tests on the end of every recording, after a gap that neither side uses."""

    gap_s: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("split.gap_s", self.gap_s, allow_low=True)

    def fold(self, windows: Windows, rng: np.random.Generator, repeat: int) -> Fold:
        return Fold.from_sides(hold_out_time(windows, self.test_share, self.gap_s, from_end=True))


@dataclass(frozen=True)
class ByLoad(Split):
    """Holds out one load; successive repeats take the loads in rotation."""

    def fold(self, windows: Windows, rng: np.random.Generator, repeat: int) -> Fold:
        load = windows.column(lambda info: info.load)
        loads = _distinct(load, "load", "Select or list recordings of at least two loads.")
        chosen = loads[repeat % len(loads)]
        sides = np.where(load == chosen, TEST, TRAIN)
        # A class that lacks this load is divided at random, which does not make another fold.
        fold = with_every_class(windows, sides, "load", 1 / len(loads), rng)
        return replace(fold, held_out=f"load {chosen}")


@dataclass(frozen=True)
class ByDataset(Split):
    """Tests on one part of `dataset=combined`: `test`, or each in rotation."""

    test: str | None = None

    def fold(self, windows: Windows, rng: np.random.Generator, repeat: int) -> Fold:
        source = windows.column(lambda info: info.tags.get("dataset"))
        names = _distinct(source, "dataset", "Use dataset=combined with at least two parts.")
        chosen = self.test or names[repeat % len(names)]
        require_choice("split.test", chosen, names)
        is_test = source == chosen
        unmet = np.setdiff1d(windows.label[is_test], windows.label[~is_test])
        notes = [
            f"Class {windows.classes[code]} is only in {chosen}, so always missed."
            for code in unmet
        ]
        return Fold.from_sides(np.where(is_test, TEST, TRAIN), notes)


@dataclass(frozen=True)
class ByFaultSize(Split):
    """The CWRU protocol of Vieira, Bauler, Rosa and Silva (arXiv 2509.22267).

    One size of each (end, fault) is held out. One sensor's healthy signals are only trained on
    and the other's only tested on; every second repeat swaps the two.
    """

    repeats_per_draw = 2

    def fold(self, windows: Windows, rng: np.random.Generator, repeat: int) -> Fold:
        fault, size, sensor = (
            windows.column(lambda info, tag=tag: info.tags.get(tag))  # type: ignore[misc]
            for tag in ("fault", "size", "sensor")
        )
        sensors = _distinct(sensor, "CWRU sensor", "Use dataset=cwru_both_ends.")
        sides = np.full(len(windows), TRAIN)
        for kind in sorted(set(fault)):
            own = fault == kind
            sides[own & (size == rng.choice(sorted(set(size[own]))))] = TEST
        is_healthy = windows.column(lambda info: info.label) == HEALTHY
        allowed = np.where(sensor == sensors[repeat % 2], TRAIN, TEST)
        sides[is_healthy & (sides != allowed)] = UNUSED
        return Fold.from_sides(sides)


def _distinct(values: np.ndarray, what: str, remedy: str) -> list[str]:
    found = set(values)
    if None in found or len(found) < 2:
        raise BearingLabError(
            f"This split needs each recording's {what}, and more than one. {remedy}"
        )
    return sorted(found)
