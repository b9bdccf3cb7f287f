"""Any pool strategy of scikit-activeml."""

import inspect
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import clone

from bearinglab.active.pool import UNLABELLED, Pool
from bearinglab.active.strategies import Query, Strategy
from bearinglab.domain.errors import BearingLabError, install_command, require_choice

MAX_WINDOWS = 5000  # many of its strategies compare every window with every other


class ScikitActiveMl(Strategy):
    """A pool strategy of scikit-activeml, which the extra `strategies` installs.

    It sees standardised features, and the experiment's classifier wherever it wants a model.

    Parameters
    ----------
    name : a class of `skactiveml.pool`
    settings : its arguments

    Examples
    --------
    >>> from bearinglab.active.learner import Learner
    >>> strategy = ScikitActiveMl("UncertaintySampling", {"method": "entropy"})
    >>> len(Learner(np.eye(5), strategy=strategy).ask(2))
    2
    """

    def __init__(self, name: str, settings: Mapping[str, Any] | None = None) -> None:
        try:
            import skactiveml.pool
        except ImportError as error:
            raise BearingLabError(
                "This strategy needs scikit-activeml. "
                f"Install it with: {install_command('strategies')}"
            ) from error
        members: list[tuple[str, Any]] = inspect.getmembers(skactiveml.pool, inspect.isclass)
        kinds = {
            each: kind
            for each, kind in members
            if "reg" not in inspect.signature(kind.query).parameters  # those are for regression
        }
        require_choice("strategy.name", name, kinds)
        self.name, self._strategy = name, kinds[name](**settings or {})
        # It warns at every query while a class has no label yet, which is the usual case here.
        warnings.filterwarnings("ignore", module="skactiveml")

    def scores(self, pool: Pool, candidates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self._query(pool, candidates, 1, rng)[1][0]

    def select(self, pool: Pool, count: int, rng: np.random.Generator) -> list[Query]:
        candidates = pool.one_of_each(rng, count)
        if len(candidates) > (size := max(count, MAX_WINDOWS)):
            candidates = rng.choice(candidates, size, replace=False)
        picks, utilities = self._query(pool, candidates, min(count, len(candidates)), rng)
        scores = np.nan_to_num(utilities[np.arange(len(picks)), picks])
        reason = f"The strategy {self.name} chose it."
        return [
            Query(int(window), float(score), reason)
            for window, score in zip(candidates[picks], scores, strict=True)
        ]

    def _query(
        self, pool: Pool, candidates: np.ndarray, count: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        windows = np.r_[candidates, pool.labelled]
        labels = np.where(pool.labels[windows] == UNLABELLED, np.nan, pool.labels[windows])
        seed = int(rng.integers(2**31))
        strategy = clone(self._strategy).set_params(random_state=seed)
        wanted = inspect.signature(strategy.query).parameters
        models = {name: model for name, model in _models(pool, seed).items() if name in wanted}
        try:
            picks, utilities = strategy.query(
                pool.standardised(windows),
                labels,
                batch_size=count,
                return_utilities=True,
                **models,
            )
        except (TypeError, ValueError) as error:
            raise BearingLabError(
                f"{self.name} cannot choose: {str(error).rstrip('.')}. "
                "Check strategy.settings, or choose another strategy or classifier."
            ) from error
        return picks, utilities[:, : len(candidates)]


def _models(pool: Pool, seed: int) -> dict[str, Any]:
    from skactiveml.classifier import SklearnClassifier
    from sklearn.ensemble import BaggingClassifier

    classes = np.arange(max(2, len(pool.classes)))
    classifier = clone(pool.classifier)
    bagged = BaggingClassifier(classifier, n_estimators=7, random_state=seed)
    return {
        "clf": SklearnClassifier(classifier, classes=classes, random_state=seed),
        "ensemble": SklearnClassifier(bagged, classes=classes, random_state=seed),
        "discriminator": SklearnClassifier(classifier, random_state=seed),
    }
