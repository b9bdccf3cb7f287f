"""Splits that hold out recordings, loads, stretches of time, datasets or fault sizes."""

from dataclasses import dataclass, replace

import numpy as np

from bearinglab.domain.bearing import HEALTHY
from bearinglab.domain.errors import BearingLabError, require_choice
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
from bearinglab.support.settings import NotNegative


@dataclass(frozen=True)
class ByRecording(ByBearing):
    """Holds out whole recordings; channels recorded together stay together.

    Parameters
    ----------
    test_share : of each class's recordings

    Examples
    --------
    >>> from bearinglab.evaluation.example import example_windows
    >>> (fold,) = ByRecording(test_share=0.25).folds(example_windows(), seed=0, repeats=1)
    >>> len(fold.train), len(fold.test)
    (60, 20)
    """

    def fold(self, windows: Windows, rng: np.random.Generator, repeat: int) -> Fold:
        sides = hold_out_groups(windows.take, windows.label, self.test_share, rng)
        return with_every_class(windows, sides, "recording", self.test_share, rng)


@dataclass(frozen=True)
class ByTime(ByBearing):
    """Tests on the end of every recording, after a gap that neither side uses.

    Parameters
    ----------
    test_share : of each recording's windows
    gap_s : the seconds between the two sides

    Examples
    --------
    >>> from bearinglab.evaluation.example import example_windows
    >>> (fold,) = ByTime(test_share=0.3, gap_s=1).folds(example_windows(), seed=0, repeats=1)
    >>> len(fold.train), len(fold.test)
    (48, 24)
    """

    gap_s: NotNegative = 1.0

    def fold(self, windows: Windows, rng: np.random.Generator, repeat: int) -> Fold:
        return Fold.from_sides(hold_out_time(windows, self.test_share, self.gap_s, from_end=True))


@dataclass(frozen=True)
class ByLoad(Split):
    """Holds out one load; successive repeats take the loads in rotation.

    Examples
    --------
    >>> from bearinglab.evaluation.example import example_windows
    >>> (fold,) = ByLoad().folds(example_windows(), seed=0, repeats=1)
    >>> fold.held_out, len(fold.test)
    ('load full', 40)
    """

    def fold(self, windows: Windows, rng: np.random.Generator, repeat: int) -> Fold:
        load = windows.column(lambda info: info.load)
        loads = distinct_values(load, "load", "Select or list recordings of at least two loads.")
        chosen = loads[repeat % len(loads)]
        sides = np.where(load == chosen, TEST, TRAIN)
        # A class that lacks this load is divided at random, which does not make another fold.
        fold = with_every_class(windows, sides, "load", 1 / len(loads), rng)
        return replace(fold, held_out=f"load {chosen}")


@dataclass(frozen=True)
class ByDataset(Split):
    """Tests on one part of `dataset=combined`: `test`, or each in rotation.

    Parameters
    ----------
    test : a part's name, or None

    Examples
    --------
    >>> from bearinglab.evaluation.example import example_windows
    >>> (fold,) = ByDataset(test="b").folds(example_windows(), seed=0, repeats=1)
    >>> len(fold.train), len(fold.test)
    (40, 40)
    """

    test: str | None = None

    def fold(self, windows: Windows, rng: np.random.Generator, repeat: int) -> Fold:
        source = windows.column(lambda info: info.tags.get("dataset"))
        names = distinct_values(source, "dataset", "Use dataset=combined with at least two parts.")
        chosen = self.test or names[repeat % len(names)]
        require_choice("split.test", chosen, names)
        is_test = source == chosen
        notes = unmet_classes(windows, is_test, chosen)
        return Fold.from_sides(np.where(is_test, TEST, TRAIN), notes)


@dataclass(frozen=True)
class ByFaultSize(Split):
    """The CWRU protocol of Vieira, Bauler, Rosa and Silva (arXiv 2509.22267).

    One size of each (end, fault) is held out. One sensor's healthy signals are only trained on
    and the other's only tested on; every second repeat swaps the two.

    Examples
    --------
    >>> from bearinglab.evaluation.example import example_windows
    >>> (fold,) = ByFaultSize().folds(example_windows(), seed=0, repeats=1)
    >>> len(fold.train), len(fold.test)
    (30, 30)
    """

    repeats_per_draw = 2

    def fold(self, windows: Windows, rng: np.random.Generator, repeat: int) -> Fold:
        fault, size, sensor = (
            windows.column(lambda info, tag=tag: info.tags.get(tag))  # type: ignore[misc]
            for tag in ("fault", "size", "sensor")
        )
        sensors = distinct_values(sensor, "CWRU sensor", "Use dataset=cwru_both_ends.")
        sides = np.full(len(windows), TRAIN)
        for kind in sorted(set(fault)):
            own = fault == kind
            sides[own & (size == rng.choice(sorted(set(size[own]))))] = TEST
        is_healthy = windows.column(lambda info: info.label) == HEALTHY
        allowed = np.where(sensor == sensors[repeat % 2], TRAIN, TEST)
        sides[is_healthy & (sides != allowed)] = UNUSED
        return Fold.from_sides(sides)


def unmet_classes(windows: Windows, is_test: np.ndarray, tested: str) -> list[str]:
    """A note for each class that only the test side has."""
    unmet = np.setdiff1d(windows.label[is_test], windows.label[~is_test])
    return [
        f"Class {windows.classes[code]} is only in {tested}, so never learnt." for code in unmet
    ]


def distinct_values(values: np.ndarray, what: str, remedy: str) -> list[str]:
    """The values, sorted. A rotation needs at least two, and none missing."""
    found = set(values)
    if None in found or len(found) < 2:
        raise BearingLabError(
            f"This split needs each recording's {what}, and more than one. {remedy}"
        )
    return sorted(found)
