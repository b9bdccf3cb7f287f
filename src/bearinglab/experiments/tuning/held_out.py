"""Keeping a tuned experiment to the test side that its search never saw."""

from dataclasses import dataclass, replace

import numpy as np

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.windows import Windows
from bearinglab.evaluation.splits import Fold, Split
from bearinglab.support.storage import digest_of

NOTE = "Every repeat tests on the one side that was held out from tuning."
REMEDY = (
    "Tune again with these settings or, only if the data shares no bearing with that of the "
    "search, add ++held_out=null."
)


@dataclass(frozen=True)
class HeldOut(Split):
    """The fold whose training side a search used, whatever the run's own seed and repeats.

    Any other fold of the same data would test on windows that chose the settings.

    Parameters
    ----------
    split, seed : those of the search.
    sides : the fold's `sides_digest`, to check that they still give it; None checks nothing.
    """

    split: Split
    seed: int
    sides: str | None = None

    @classmethod
    def of_search(cls, split: Split, seed: int, windows: Windows, fold: Fold) -> HeldOut:
        """What a search on `fold`, the first of `split`, leaves for testing."""
        return split if isinstance(split, cls) else cls(split, seed, sides_digest(windows, fold))

    def fold(self, windows: Windows, rng: np.random.Generator, repeat: int) -> Fold:
        (fold,) = self.split.folds(windows, seed=self.seed, repeats=1)
        if self.sides not in (None, sides_digest(windows, fold)):
            raise BearingLabError(
                "The dataset, split or windows are not those that these settings were tuned on, "
                f"so the test side could hold data that tuning saw. {REMEDY}"
            )
        return replace(fold, notes=(*fold.notes, NOTE))


def sides_digest(windows: Windows, fold: Fold) -> str:
    """Names what is on each side: recordings and, of those on both sides, the very windows."""
    names = windows.column(lambda info: f"{info.take or info.name}|{info.bearing}")
    on_both_sides = np.intersect1d(windows.take[fold.train], windows.take[fold.test])
    described = []
    for side in (fold.train, fold.test):
        shared = side[np.isin(windows.take[side], on_both_sides)]
        spans = np.round([windows.start_s[shared], windows.stop_s[shared]], 9).tolist()
        described.append((sorted(set(names[side])), names[shared].tolist(), spans))
    return digest_of(described)
