"""The split that tests on a machine which training has not heard, or has only just met."""

from dataclasses import dataclass, replace

import numpy as np

from bearinglab.domain.errors import require_choice
from bearinglab.domain.windows import Windows
from bearinglab.evaluation.grouped_splits import distinct_values, unmet_classes
from bearinglab.evaluation.splits import TEST, TRAIN, Fold, Split, hold_out_groups
from bearinglab.support.settings import ShareOrZero, check_settings


@dataclass(frozen=True)
class ByMachine(Split):
    """Trains on the other machines and tests on one: `test`, or each in rotation.

    Parameters
    ----------
    test : a machine's name, or None
    pool_share : of that machine's bearings of each class, which are then not tested. A learning
        curve starts from all the other machines' labels, and asks about these bearings only

    Examples
    --------
    >>> from bearinglab.evaluation.example import example_windows
    >>> (fold,) = ByMachine(test="b").folds(example_windows(), seed=0, repeats=1)
    >>> fold.held_out, len(fold.test)
    ('machine b', 40)
    """

    test: str | int | None = None
    pool_share: ShareOrZero = 0.0

    def __post_init__(self) -> None:
        check_settings(self, "split.")

    def fold(self, windows: Windows, rng: np.random.Generator, repeat: int) -> Fold:
        machine = windows.column(lambda info: info.machine)
        names = distinct_values(machine, "machine", "Fill in the manifest's column machine.")
        chosen = names[repeat % len(names)] if self.test is None else str(self.test)
        require_choice("split.test", chosen, names)
        is_own = machine == chosen
        is_pool = self._pool(windows, is_own, rng)
        is_test = is_own & ~is_pool
        fold = Fold.from_sides(
            np.where(is_test, TEST, TRAIN), unmet_classes(windows, is_test, chosen)
        )
        fold = replace(fold, held_out=f"machine {chosen}")
        if not self.pool_share:
            return fold
        if not is_pool.any():
            note = f"Machine {chosen} has no bearing to spare, so it gives no labels."
            fold = replace(fold, notes=(*fold.notes, note))
        return replace(fold, is_given=~is_own[fold.train])

    def _pool(self, windows: Windows, is_own: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Whether each window may be asked about. A class's only bearing is always tested."""
        is_pool = np.zeros(len(windows), dtype=bool)
        if not self.pool_share:
            return is_pool
        bearing, label, is_spare = windows.bearing, windows.label, is_own.copy()
        for code in np.unique(label[is_own]):
            if len(bearings := np.unique(bearing[is_own & (label == code)])) == 1:
                is_spare &= bearing != bearings[0]
        if is_spare.any():
            sides = hold_out_groups(bearing[is_spare], label[is_spare], self.pool_share, rng)
            is_pool[is_spare] = sides == TEST
        return is_pool
