"""Making faults rare on the training side, as they are in a plant."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from annotated_types import Interval

from bearinglab.domain.errors import BearingLabError, require_choice
from bearinglab.domain.windows import Windows
from bearinglab.evaluation.splits import Fold
from bearinglab.support.settings import check_settings

STREAM = 2  # keeps these draws apart from the split's and the classifier's


@dataclass(frozen=True)
class Imbalance:
    """Thins the rare classes of a training side. The test side stays as it is.

    Whole recordings go, since a few windows of every recording would still show every bearing.
    What stays at one ratio also stays at each lower one.

    Parameters
    ----------
    ratio : windows of the largest common class for each window of a rare one; None thins nothing.
        A rare class keeps at least one window
    rare : the classes to thin; None is all but the healthy ones

    Examples
    --------
    >>> from bearinglab.evaluation.example import example_windows
    >>> from bearinglab.evaluation.splits import ByBearing
    >>> windows = example_windows()
    >>> folds = ByBearing().folds(windows, seed=0, repeats=1)
    >>> (fold,) = Imbalance(ratio=10).thinned(windows, folds, healthy=["healthy"], seed=0)
    >>> np.bincount(windows.label[fold.train]).tolist()
    [20, 2]
    """

    ratio: Annotated[float, Interval(ge=1)] | None = None
    rare: Sequence[str | int] | str | int | None = None

    def __post_init__(self) -> None:
        check_settings(self, "imbalance.")

    def thinned(
        self, windows: Windows, folds: list[Fold], *, healthy: Sequence[str], seed: int
    ) -> list[Fold]:
        """`folds`, one for each repeat, with fewer training windows of each rare class."""
        if self.ratio is None:
            return folds
        is_rare = np.isin(windows.classes, self._rare_classes(windows.classes, healthy))
        return [
            _thinned(windows, fold, is_rare, self.ratio, [seed, repeat, STREAM])
            for repeat, fold in enumerate(folds)
        ]

    def _rare_classes(self, classes: list[str], healthy: Sequence[str]) -> list[str]:
        if self.rare is None:
            return [name for name in classes if name not in healthy]
        names = [str(name) for name in np.ravel(self.rare)]
        for name in names:
            require_choice("An entry of imbalance.rare", name, classes)
        return names


def _thinned(
    windows: Windows, fold: Fold, is_rare: np.ndarray, ratio: float, seed: list[int]
) -> Fold:
    labels = windows.label[fold.train]
    n_common = np.bincount(labels, minlength=len(is_rare))[~is_rare].max(initial=0)
    if not n_common:
        raise BearingLabError(
            "imbalance.ratio needs a common class on the training side, and there is none. Name "
            "the healthy class with healthy=NAME, or the rare ones with imbalance.rare=[A,B]."
        )
    wanted = max(1, round(n_common / ratio))
    turn = np.random.default_rng(seed).permutation(windows.observation.max() + 1)
    order = np.lexsort((windows.start_s[fold.train], turn[windows.observation[fold.train]]))
    is_kept = np.ones(len(labels), dtype=bool)
    notes = [f"The training side is thinned to {ratio:g} to 1."]
    for code in np.flatnonzero(is_rare):
        own = order[labels[order] == code]
        is_kept[own[wanted:]] = False
        if len(own) < wanted:
            notes.append(f"Class {windows.classes[code]} can be rarer than that already.")
    if n_common < ratio:
        notes.append("There are too few windows for that ratio, so a rare class keeps one.")
    is_given = None if fold.is_given is None else fold.is_given[is_kept]
    return replace(fold, train=fold.train[is_kept], is_given=is_given, notes=(*fold.notes, *notes))
