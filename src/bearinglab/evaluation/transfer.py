"""The split that trains under named conditions and tests under others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.windows import Windows
from bearinglab.evaluation.conditions import Condition, Named, under
from bearinglab.evaluation.splits import (
    TEST,
    TRAIN,
    UNUSED,
    Fold,
    Split,
    hold_out_groups,
    on_both_sides,
    with_every_class,
)
from bearinglab.support.settings import Share, ShareOrZero, check_settings


@dataclass(frozen=True)
class Transfer(Split):
    """Trains on `source` and tests on `target`, which may be equal.

    Parameters
    ----------
    by : `load`, `speed` or `machine`
    source, target : a value or a list of them, such as `"2 hp"`, 2 or `[1772, 1750]`. Without a
        source, training has all but the target
    apart : `bearing` divides the bearings that ran under both between the two sides. `recording`
        trains and tests on the same bearings, as most papers do
    test_share : of each class's bearings or recordings that are under both
    speed_tolerance : the share by which a recording's speed may differ from a named one

    Examples
    --------
    >>> from bearinglab.evaluation.example import example_windows
    >>> split = Transfer(by="machine", source="a", target="b")
    >>> (fold,) = split.folds(example_windows(), seed=0, repeats=1)
    >>> len(fold.train), len(fold.test)
    (40, 40)
    """

    by: Condition = "load"
    source: Named | None = None
    target: Named | None = None
    apart: Literal["bearing", "recording"] = "bearing"
    test_share: Share = 0.3
    speed_tolerance: ShareOrZero = 0.005

    def __post_init__(self) -> None:
        check_settings(self, "split.")

    def fold(self, windows: Windows, rng: np.random.Generator, repeat: int) -> Fold:
        is_source, is_target = self._source_and_target(windows)
        groups = windows.bearing if self.apart == "bearing" else windows.take
        sides = self._sides(groups, windows.label, is_source, is_target, rng)
        notes = []
        for code in np.unique(windows.label[is_target]):
            name, rows = windows.classes[code], np.flatnonzero(windows.label == code)
            if not is_source[rows].any():
                notes.append(f"Class {name} is not in the source, so never learnt.")
            elif not on_both_sides(sides[rows]):
                sides[rows], more = self._looser(
                    windows.subset(rows), is_source[rows], is_target[rows], rng
                )
                notes += more
        return Fold.from_sides(sides, notes)

    def _source_and_target(self, windows: Windows) -> tuple[np.ndarray, np.ndarray]:
        is_target = under(windows, self.by, "split.target", self.target, self.speed_tolerance)
        if self.source is not None:
            tolerance = self.speed_tolerance
            return under(windows, self.by, "split.source", self.source, tolerance), is_target
        if is_target.all():
            raise BearingLabError("split.target leaves nothing to train on. Name split.source.")
        return ~is_target, is_target

    def _sides(
        self,
        groups: np.ndarray,
        labels: np.ndarray,
        is_source: np.ndarray,
        is_target: np.ndarray,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """A side per window. A group that is in both source and target serves only one."""
        sides = np.select([is_source, is_target], [TRAIN, TEST], UNUSED)
        is_shared = np.isin(groups, np.intersect1d(groups[is_source], groups[is_target]))
        if is_shared.any():
            drawn = hold_out_groups(groups[is_shared], labels[is_shared], self.test_share, rng)
            is_needed = np.where(drawn == TEST, is_target[is_shared], is_source[is_shared])
            sides[is_shared] = np.where(is_needed, drawn, UNUSED)
        return sides

    def _looser(
        self, own: Windows, is_source: np.ndarray, is_target: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, Sequence[str]]:
        """The sides of one class that has too few bearings or recordings, and a note on that."""
        sides = self._sides(own.take, own.label, is_source, is_target, rng)
        if on_both_sides(sides):
            name = own.classes[own.label[0]]
            return sides, [
                f"Class {name} has too few bearings to hold one out: split by recording."
            ]
        rows = np.flatnonzero(is_source & is_target)
        unused = np.full(len(rows), UNUSED)
        inner = with_every_class(own.subset(rows), unused, self.apart, self.test_share, rng)
        sides[rows] = UNUSED
        sides[rows[inner.train]], sides[rows[inner.test]] = TRAIN, TEST
        return sides, inner.notes
