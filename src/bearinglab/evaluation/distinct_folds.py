"""What a run's repeats are worth as evidence: the distinct folds behind them."""

import base64
import hashlib
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bearinglab.evaluation.intervals import Estimate
from bearinglab.evaluation.splits import Fold


@dataclass(frozen=True, eq=False)
class DistinctFolds:
    """Means and intervals that repeating a fold, or redrawing from the same data, cannot shrink.

    Repeats of one fold are averaged first, and every fold then counts once. Folds that test on
    the same windows err together, so their overlap widens the interval, as in the corrected
    resampled t of Nadeau and Bengio (2003). Without overlap, the interval is Student's.

    >>> loads = DistinctFolds(np.array([0, 1, 2, 0]), overlap=0, degrees_of_freedom=2)
    >>> f"{loads.estimate([0.4, 0.6, 0.7, 0.6]):.2f}"
    '0.60 [0.35, 0.85]'
    """

    fold_of_repeat: np.ndarray
    """Shape (n_repeats,); the folds are numbered from 0."""
    overlap: float
    """The share of test windows that two folds have in common, on average."""
    degrees_of_freedom: float
    """0 where there can be no interval."""
    tested: tuple[tuple[str, np.ndarray], ...] = ()
    """Per repeat, if known: what names its fold in any run on this data, and its test windows."""

    @classmethod
    def of(cls, folds: Sequence[Fold]) -> DistinctFolds:
        """`folds` has one entry per repeat."""
        names = [hashlib.sha256(ascii(fold.identity).encode()).hexdigest() for fold in folds]
        return cls.of_tested(tuple(zip(names, (fold.test for fold in folds), strict=True)))

    @classmethod
    def of_tested(cls, tested: tuple[tuple[str, np.ndarray], ...]) -> DistinctFolds:
        """From the `tested` of one run, or of several on the same windows joined together."""
        numbers: dict[str, int] = {}
        fold_of_repeat = np.array([numbers.setdefault(name, len(numbers)) for name, _ in tested])
        if len(numbers) == 1:
            return cls(fold_of_repeat, 0.0, 0.0, tested)
        firsts = np.unique(fold_of_repeat, return_index=True)[1]
        shared = _shared_test_windows([tested[repeat][1] for repeat in firsts])
        overlap = shared[~np.eye(len(shared), dtype=bool)].mean()
        # Satterthwaite's approximation: many draws from a few bearings vary in only a few ways.
        centred = shared - shared.mean(axis=0) - shared.mean(axis=1, keepdims=True) + shared.mean()
        if not centred.any():
            return cls(fold_of_repeat, 0.0, 0.0, tested)
        degrees = centred.trace() ** 2 / (centred**2).sum()
        return cls(fold_of_repeat, float(overlap), float(degrees), tested)

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> DistinctFolds:
        """The inverse of `table`."""
        overlap, degrees = table[["overlap", "degrees_of_freedom"]].mean()
        names, packed = table.get("identity", ()), table.get("test_windows", ())
        tested = tuple(zip(names, map(_unpacked, packed), strict=True))
        return cls(table["fold"].to_numpy(dtype=int), float(overlap), float(degrees), tested)

    def table(self) -> pd.DataFrame:
        """One row per repeat."""
        table = pd.DataFrame(
            {
                "repeat": range(len(self.fold_of_repeat)),
                "fold": self.fold_of_repeat,
                "overlap": self.overlap,
                "degrees_of_freedom": self.degrees_of_freedom,
            }
        )
        if self.tested:
            table["identity"] = [name for name, _ in self.tested]
            table["test_windows"] = [_packed(rows) for _, rows in self.tested]
        return table

    @cached_property
    def count(self) -> int:
        """How many distinct folds there are."""
        return int(self.fold_of_repeat.max()) + 1

    @cached_property
    def weights(self) -> np.ndarray:
        """One per repeat; those of a fold add up to 1."""
        return np.asarray(1 / np.bincount(self.fold_of_repeat)[self.fold_of_repeat])

    def mean(self, values: ArrayLike) -> np.ndarray:
        """The mean over the first axis, which has one entry per repeat."""
        return np.asarray(np.average(np.asarray(values), axis=0, weights=self.weights))

    def fold_means(self, values: ArrayLike) -> np.ndarray:
        """From one value per repeat to one per fold. NaN stands for none, in both."""
        scores = np.asarray(values, dtype=float)
        known = ~np.isnan(scores)
        folds = self.fold_of_repeat[known]
        sizes = np.bincount(folds, minlength=self.count)
        return np.bincount(folds, scores[known], self.count) / np.where(sizes, sizes, np.nan)

    def uncertainty(self, fold_means: np.ndarray, least_spread: float = 0.0) -> tuple[float, float]:
        """The standard error of the mean of `fold_means`, and its degrees of freedom, or 0."""
        means = fold_means[~np.isnan(fold_means)]
        degrees = min(self.degrees_of_freedom, len(means) - 1)
        if degrees <= 0:
            return np.nan, 0.0
        spread = max(float(means.std(ddof=1)), least_spread)
        return spread * self._error_per_spread(len(means)), degrees

    def estimate(self, values: ArrayLike, *, lowest: float = 0.0, highest: float = 1.0) -> Estimate:
        """From one value per repeat, NaN where there is none. The interval is cut to the limits."""
        means = self.fold_means(values)
        mean, (error, degrees) = means[~np.isnan(means)].mean(), self.uncertainty(means)
        if not degrees:
            return Estimate(float(mean))
        return Estimate.students(mean, error, degrees, lowest=lowest, highest=highest)

    def by_name(self, repeats: Sequence[Mapping[str, float]]) -> dict[str, Estimate]:
        """An estimate of each score, over the repeats that have it."""
        return {str(name): self.estimate(each) for name, each in pd.DataFrame(repeats).items()}

    def plausible_means(self, curves: np.ndarray, draws: int) -> np.ndarray:
        """Mean curves (draws, n_steps) that scatter as `estimate` says at every step.

        `curves` is (n_repeats, n_steps). Every call uses the same random numbers, so two runs'
        draws are paired.
        """
        rng = np.random.default_rng(0)
        deviations = np.zeros((self.count, curves.shape[1]))
        mean = self.mean(curves)
        np.add.at(deviations, self.fold_of_repeat, (curves - mean) * self.weights[:, None])
        normal = rng.standard_normal((draws, self.count)) @ deviations / np.sqrt(self.count - 1)
        spread = np.sqrt(rng.chisquare(self.degrees_of_freedom, draws) / self.degrees_of_freedom)
        return np.asarray(mean + normal / spread[:, None] * self._error_per_spread(self.count))

    def __str__(self) -> str:
        repeats = len(self.fold_of_repeat)
        if self.count == 1:
            which = "There is one fold" if repeats == 1 else f"All {repeats} repeats use one fold"
            return f"{which}, so there is no interval over folds."
        text = f"Means and 95% intervals are over {self.count} distinct folds ({repeats} repeats)"
        if self.overlap:
            text += f", allowing for the {max(self.overlap, 0.01):.0%} of test windows they share"
        return f"{text}."

    def _error_per_spread(self, n_folds: int) -> float:
        return float(np.sqrt(1 / n_folds + self.overlap / (1 - self.overlap)))


def _shared_test_windows(tests: Sequence[np.ndarray]) -> np.ndarray:
    """For each pair of test sides, the windows in common as a share of their geometric mean."""
    is_tested = np.zeros((len(tests), max(rows.max() for rows in tests) + 1), dtype=np.float32)
    for number, rows in enumerate(tests):
        is_tested[number, rows] = 1
    common = (is_tested @ is_tested.T).astype(float)
    return np.asarray(common / np.sqrt(np.outer(common.diagonal(), common.diagonal())))


def _packed(rows: np.ndarray) -> str:
    """A bit per window, compressed to fit a table's cell."""
    return base64.b64encode(zlib.compress(np.packbits(np.bincount(rows) > 0).tobytes())).decode()


def _unpacked(text: str) -> np.ndarray:
    try:
        bits = zlib.decompress(base64.b64decode(text))
    except (zlib.error, TypeError) as error:
        raise ValueError("the column test_windows of folds.csv is damaged") from error
    return np.flatnonzero(np.unpackbits(np.frombuffer(bits, dtype=np.uint8)))
