"""Ways to divide windows into a training side and a test side."""

import hashlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.windows import Windows
from bearinglab.support.settings import Count, Share, Switch, check_settings

UNUSED, TRAIN, TEST = 0, 1, 2


@dataclass(frozen=True, eq=False)
class Fold:
    """Rows of a `Windows`, and sentences on where the split had to be looser than asked."""

    train: np.ndarray
    test: np.ndarray
    notes: tuple[str, ...] = ()
    held_out: str | None = None
    """What a rotation tests on, such as a load."""
    is_given: np.ndarray | None = None
    """For each row of `train`, whether a learning curve has its label from the start, for free."""

    @property
    def identity(self) -> str:
        """Equal for repeats of one fold."""
        return self.held_out or hashlib.sha256(self.test.tobytes()).hexdigest()

    @classmethod
    def from_sides(cls, sides: np.ndarray, notes: Sequence[str] = ()) -> Fold:
        return cls(np.flatnonzero(sides == TRAIN), np.flatnonzero(sides == TEST), tuple(notes))


class Split(ABC):
    """Divides windows into a training side and a test side. Write `fold`.

    Examples
    --------
    >>> from bearinglab.evaluation.example import example_windows
    >>> class FirstSecond(Split):
    ...     def fold(self, windows, rng, repeat):
    ...         return Fold.from_sides(np.where(windows.start == 0, TEST, TRAIN))
    >>> FirstSecond().folds(example_windows(), seed=0, repeats=1)[0].test.shape
    (8,)
    """

    repeats_per_draw = 1
    """How many successive repeats get the same random numbers."""

    @abstractmethod
    def fold(self, windows: Windows, rng: np.random.Generator, repeat: int) -> Fold:
        """The two sides, as positions in `windows`, all of which have a label."""

    def folds(self, windows: Windows, *, seed: int, repeats: int) -> list[Fold]:
        """One fold per repeat, over the windows that have a label."""
        rows = np.flatnonzero(windows.label >= 0)
        labelled = windows.subset(rows)
        if len(np.unique(labelled.label)) < 2:
            raise BearingLabError(
                f"The dataset's classes are: {', '.join(windows.classes) or 'none'}. "
                "An experiment needs labelled recordings of at least two."
            )
        folds = []
        for repeat in range(repeats):
            rng = np.random.default_rng([seed, repeat // self.repeats_per_draw])
            fold = self.fold(labelled, rng, repeat)
            if not len(fold.train) or not len(fold.test):
                raise BearingLabError(
                    f"The split leaves {len(fold.train)} training and {len(fold.test)} test "
                    "windows. Change its settings or add recordings."
                )
            folds.append(replace(fold, train=rows[fold.train], test=rows[fold.test]))
        return folds


@dataclass(frozen=True)
class RandomWindows(Split):
    """The papers' split. Neighbouring windows of one recording land on both sides.

    Parameters
    ----------
    test_size : a share of the windows, or a whole number of them
    stratify : whether each class gives the same share

    Examples
    --------
    >>> from bearinglab.evaluation.example import example_windows
    >>> (fold,) = RandomWindows(test_size=0.25).folds(example_windows(), seed=0, repeats=1)
    >>> len(fold.train), len(fold.test)
    (60, 20)
    """

    test_size: Share | Count = 0.3
    stratify: Switch = True

    def __post_init__(self) -> None:
        check_settings(self, "split.")

    def fold(self, windows: Windows, rng: np.random.Generator, repeat: int) -> Fold:
        size = self.test_size
        count = int(size) if size >= 1 else round(size * len(windows))
        rank = rng.random(len(windows))
        for code in np.unique(windows.label) if self.stratify else ():
            members = windows.label == code
            rank[members] = (rng.permutation(members.sum()) + rng.random()) / members.sum()
        sides = np.full(len(windows), TRAIN)
        sides[np.argsort(rank)[:count]] = TEST
        return Fold.from_sides(sides)


@dataclass(frozen=True)
class ByBearing(Split):
    """Holds out whole bearings of each class.

    A class with one bearing is split by recording, and one with one recording by time.

    Parameters
    ----------
    test_share : of each class's bearings; at least one goes to each side

    Examples
    --------
    >>> from bearinglab.evaluation.example import example_windows
    >>> (fold,) = ByBearing().folds(example_windows(), seed=0, repeats=1)
    >>> len(fold.train), len(fold.test)
    (40, 40)
    """

    test_share: Share = 0.3

    def __post_init__(self) -> None:
        check_settings(self, "split.")

    def fold(self, windows: Windows, rng: np.random.Generator, repeat: int) -> Fold:
        sides = hold_out_groups(windows.bearing, windows.label, self.test_share, rng)
        return with_every_class(windows, sides, "bearing", self.test_share, rng)


def hold_out_groups(
    groups: np.ndarray, labels: np.ndarray, share: float, rng: np.random.Generator
) -> np.ndarray:
    """A side per window, with about `share` of each class's groups on the test side."""
    side_of = np.full(groups.max() + 1, UNUSED)
    members = [np.unique(groups[labels == code]) for code in np.unique(labels)]
    # A group may hold several classes, so the classes with the least choice go first.
    for own in sorted(members, key=lambda own: (len(own) == 1, len(own))):
        wanted = min(max(1, round(share * len(own))), len(own) - 1)
        free = rng.permutation(own[side_of[own] == UNUSED])
        missing = max(0, wanted - np.count_nonzero(side_of[own] == TEST))
        side_of[free[:missing]], side_of[free[missing:]] = TEST, TRAIN
    return np.asarray(side_of[groups])


def hold_out_time(windows: Windows, share: float, gap_s: float, from_end: bool) -> np.ndarray:
    """A side per window: one end of every take is for testing, and the gap is unused."""
    start, stop = windows.start_s, windows.stop_s
    if not from_end:
        start, stop = -stop, -start
    sides = np.full(len(windows), UNUSED)
    order = np.lexsort((start, windows.take))
    for rows in np.split(order, np.flatnonzero(np.diff(windows.take[order])) + 1):
        boundary = start[rows[-max(1, round(share * len(rows)))]]
        sides[rows[start[rows] >= boundary]] = TEST
        sides[rows[stop[rows] <= boundary - gap_s + 1e-9]] = TRAIN
    return sides


def with_every_class(
    windows: Windows, sides: np.ndarray, unit: str, share: float, rng: np.random.Generator
) -> Fold:
    """Split each class that is missing from a side again, as strictly as it allows."""
    lacking = defaultdict(list)
    for code in np.unique(windows.label):
        rows = np.flatnonzero(windows.label == code)
        if on_both_sides(sides[rows]):
            continue
        name, own = windows.classes[code], windows.subset(rows)
        sides[rows], fallback = hold_out_groups(own.take, own.label, share, rng), "recording"
        if not on_both_sides(sides[rows]):
            window_s = float((own.stop_s - own.start_s).max())
            sides[rows] = hold_out_time(own, share, window_s, from_end=bool(rng.integers(2)))
            fallback = "time, with a gap of one window"
        if not on_both_sides(sides[rows]):
            raise BearingLabError(
                f"Class {name} has {len(rows)} window(s) from one recording, too few to both "
                "train and test on. Add recordings of it or shorten the window."
            )
        lacking[fallback].append(name)
    notes = []
    for fallback, names in lacking.items():
        who = f"Classes {', '.join(names)} have" if names[1:] else f"Class {names[0]} has"
        notes.append(f"{who} too few {unit}s to hold one out: split by {fallback}.")
    return Fold.from_sides(sides, notes)


def on_both_sides(sides: np.ndarray) -> bool:
    return bool((sides == TRAIN).any() and (sides == TEST).any())
