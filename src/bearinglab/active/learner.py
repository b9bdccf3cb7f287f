"""The ask/tell learner. Whoever answers, it only ever holds the labels that it was told."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bearinglab.active.coverage import Coverage
from bearinglab.active.doubts import Doubt, doubted_answers
from bearinglab.active.pool import Pool
from bearinglab.active.queries import Query, checked_queries, is_window
from bearinglab.active.stopping import Settling
from bearinglab.active.strategies import Strategy, margins
from bearinglab.classifiers.fitting import check_classifier, seeded
from bearinglab.domain.errors import BearingLabError
from bearinglab.support.arrays import as_table
from bearinglab.support.rows import Rows, Table
from bearinglab.support.settings import Count, Whole, check

WATCHED_WINDOWS = 2000
CLOSE_MARGIN = 0.2


class Learner:
    """Asks which windows to label, and learns from the answers.

    Parameters
    ----------
    features
        Shape (n_windows, n_features); an array, a list of rows or a DataFrame. A window is a row's
        position, never its index.
    classifier
        Any scikit-learn classifier with `predict_proba`; by default `RandomForest()`.
    strategy
        What to ask next; by default `Coverage()`.
    seed
        Seeds the strategy, and a classifier whose `random_state` is None.
    classes
        Labels known beforehand. Others are appended as they are told.
    bearings
        Shape (n_windows,); each window's physical bearing, for a `Calibrated` classifier.
    units
        Shape (n_windows,); windows with equal values are asked about and labelled together.

    Examples
    --------
    >>> features = np.random.default_rng(0).standard_normal((200, 2))
    >>> learner = Learner(features, classes=["low", "high"])
    >>> for _ in range(10):
    ...     (query,) = learner.ask()
    ...     learner.tell(query.window, "high" if features[query.window, 0] > 0 else "low")
    >>> learner.predict_proba([[-2, 0], [2, 0]]).argmax(axis=1).tolist()
    [0, 1]
    """

    def __init__(
        self,
        features: Table | ArrayLike,
        classifier: Any = None,
        strategy: Strategy | None = None,
        *,
        seed: int = 0,
        classes: Iterable[Hashable] = (),
        bearings: Table | ArrayLike | None = None,
        units: ArrayLike | None = None,
    ) -> None:
        check("seed", seed, Whole)
        if classifier is None:
            from bearinglab.classifiers.forest import RandomForest  # Numba is slow to import

            classifier = RandomForest()
        check_classifier(classifier)
        table = _as_features(features)
        self._columns = list(getattr(features, "columns", ()))
        self.pool = Pool(
            table,
            seeded(classifier, seed),
            list(dict.fromkeys(map(_as_label, classes))),
            seed=seed,
            bearings=_one_per_window("bearings", bearings, len(table)),
            units=_one_per_window("units", units, len(table)),
        )
        self.history: list[Settling] = []
        self._strategy = Coverage() if strategy is None else strategy
        self._rng = np.random.default_rng(seed)
        self._answered: set[int] = set()
        self._watched = self.pool.sample(WATCHED_WINDOWS)
        self._predicted = np.full(len(self._watched), -1)

    @property
    def classes(self) -> list[str]:
        """The labels known so far, in the order of `predict_proba`'s columns."""
        return self.pool.classes

    def ask(self, count: int = 1) -> list[Query]:
        """The `count` windows most worth labelling; fewer, or none, when the pool runs out."""
        check("count", count, Count)
        if not self.pool.open.any():
            return []
        chosen = self._strategy.select(self.pool, count, self._rng)
        return checked_queries(self._strategy, chosen, self.pool, count)

    def tell(self, window: int, label: Hashable) -> None:
        """Give the window its label, which is text or a number. Telling again corrects it."""
        unit, name = self._unit(window), _as_label(label)
        if name not in self.classes:
            self.classes.append(name)
        self.pool.mark(window, self.classes.index(name))
        self._answered.add(unit)

    def skip(self, window: int) -> None:
        """Leave the window without a label, and do not ask about it again."""
        self._answered.discard(self._unit(window))
        self.pool.mark(window)

    def forget(self, window: int) -> None:
        """Undo `tell` or `skip`."""
        self._answered.discard(self._unit(window))
        self.pool.mark(window, is_open=True)

    def predict_proba(self, features: Table | ArrayLike) -> np.ndarray:
        """Each row's probabilities: shape (n_rows, n_classes), in the order of `classes`."""
        columns = list(getattr(features, "columns", ()))
        if columns and self._columns and columns != self._columns:
            raise BearingLabError(
                f"The features have the columns {columns}. Give the Learner's: {self._columns}."
            )
        return self.pool.predict_proba(_as_features(features))

    def settle(self) -> Settling:
        """Add to `history` how far the predictions have moved since the last call."""
        now = Settling(len(self._answered), changed=1.0, uncertain=1.0)
        # A model that knows one class is perfectly stable and sure, and means nothing by it.
        if not self.pool.is_cold:
            probabilities = self.pool.probabilities(self._watched)
            before, self._predicted = self._predicted, probabilities.argmax(axis=1)
            close = self.pool.open[self._watched] & (margins(probabilities) < CLOSE_MARGIN)
            moved = before != self._predicted
            changed = (_class_mean(moved, before) + _class_mean(moved, self._predicted)) / 2
            now = now._replace(changed=changed, uncertain=_class_mean(close, self._predicted))
        if self.history and self.history[-1].answers == now.answers and not now.changed:
            return self.history[-1]  # a skip is no sign of stability
        self.history[:] = [*(each for each in self.history if each.answers < now.answers), now]
        return now

    def doubts(self) -> list[Doubt]:
        """The answers that a model fitted on the other answers contradicts."""
        return doubted_answers(self.pool)

    def _unit(self, window: int) -> int:
        if not is_window(window, self.pool):
            raise BearingLabError(
                f"The Learner has no window {window!r}. "
                f"Give a row's position, from 0 to {len(self.pool.open) - 1}."
            )
        return self.pool.unit(window)


def _as_features(features: Any) -> Table:
    if isinstance(features, Rows):
        return features
    return as_table("The Learner's features", features, row="window", column="feature")


def _as_label(label: Any) -> Any:
    label = label.item() if isinstance(label, np.generic) else label
    # NaN is unequal to itself, and pandas' NA compares to neither True nor False.
    if label is None or not isinstance(label, Hashable) or (label == label) is not True:
        raise BearingLabError(
            f"The Learner was given the label {label!r}. Give text or a number, or skip the window."
        )
    return label


def _one_per_window(name: str, values: Any, n_windows: int) -> Any:
    if values is None or isinstance(values, Rows):
        return values
    if (column := np.asarray(values)).shape not in ((n_windows,), (n_windows, 1)):
        raise BearingLabError(
            f"The Learner's {name} have shape {column.shape}. "
            f"Give one for each of its {n_windows} windows."
        )
    return column.ravel()


def _class_mean(values: np.ndarray, classes: np.ndarray) -> float:
    """Each class counts equally; otherwise a fleet's few faults would vanish among the healthy."""
    _, codes, counts = np.unique(classes, return_inverse=True, return_counts=True)
    return float(np.mean(np.bincount(codes, values) / counts))
