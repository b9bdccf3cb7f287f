"""Any pool strategy of scikit-activeml."""

import inspect
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import joblib
import numpy as np
from sklearn.base import clone

from bearinglab.active.pool import UNLABELLED, Pool
from bearinglab.active.strategies import Query, Strategy
from bearinglab.domain.errors import BearingLabError, install_command, require_choice

MAX_WINDOWS = 5000  # many of its strategies compare every window with every other
FEWER_WINDOWS = {"Quire": 1000}  # its time grows with the cube of their number
BASE_CLASS = "ExpectedErrorReduction"
PARALLEL = "ParallelUtilityEstimationWrapper"  # takes no batches
DEFAULT_SETTINGS: dict[str, dict[str, Any]] = {
    "ProbabilisticAL": {"metric": "rbf"},  # else it needs a classifier that counts nearby labels
    PARALLEL: {"n_jobs": joblib.cpu_count()},  # -1 fails with fewer candidates than cores
}


class ScikitActiveMl(Strategy):
    """A pool strategy of scikit-activeml, which the extra `strategies` installs.

    It sees standardised features, and the experiment's classifier wherever it wants a model.
    Only FourDs and EpistemicUncertaintySampling have a model of their own.

    Parameters
    ----------
    name : a class of `skactiveml.pool`
    settings : its arguments. A wrapper needs `query_strategy`, which may be a name

    Examples
    --------
    >>> from bearinglab.active.learner import Learner
    >>> strategy = ScikitActiveMl("UncertaintySampling", {"method": "entropy"})
    >>> len(Learner(np.eye(5), strategy=strategy).ask(2))
    2
    """

    def __init__(self, name: str, settings: Mapping[str, Any] | None = None) -> None:
        self.name, self._strategy = name, _built("strategy.name", name, settings or {})
        # It warns at every query while a class has no label yet, which is the usual case here.
        warnings.filterwarnings("ignore", module="skactiveml")

    def check(self, classes: Sequence[str]) -> None:
        if self._chooser == "EpistemicUncertaintySampling" and len(classes) > 2:
            raise BearingLabError(
                f"{self._chooser} needs two classes, but there are {len(classes)}: "
                f"{', '.join(map(str, classes))}. Choose another strategy.name, such as "
                "UncertaintySampling, or a dataset of two classes."
            )

    @property
    def _chooser(self) -> str:
        return type(_unwrapped(self._strategy)).__name__

    def scores(self, pool: Pool, candidates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self._query(pool, candidates, 1, rng)[1][0]

    def select(self, pool: Pool, count: int, rng: np.random.Generator) -> list[Query]:
        candidates = pool.one_of_each(rng, count)
        size = max(count, FEWER_WINDOWS.get(self._chooser, MAX_WINDOWS))
        if len(candidates) > size:
            candidates = rng.choice(candidates, size, replace=False)
        reason = f"The strategy {self.name} chose it."
        queries: list[Query] = []
        # A batch can come back short, or with a window twice if scores tie. Ask for the rest.
        while len(queries) < count and len(candidates):
            size = 1 if self.name == PARALLEL else min(count - len(queries), len(candidates))
            picks, utilities = self._query(pool, candidates, size, rng)
            scores = np.nan_to_num(utilities[np.arange(len(picks)), picks])
            for step in np.sort(np.unique(picks, return_index=True)[1]):
                queries.append(Query(int(candidates[picks[step]]), float(scores[step]), reason))
            candidates = np.delete(candidates, picks)
        return queries

    def _query(
        self, pool: Pool, candidates: np.ndarray, count: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        from bearinglab.active.scikit_activeml_models import class_codes, models_for

        self.check(pool.classes)
        windows = np.r_[candidates, pool.labelled]
        labels = np.where(pool.labels[windows] == UNLABELLED, np.nan, pool.labels[windows])
        seed = int(rng.integers(2**31))
        strategy = clone(self._strategy).set_params(random_state=seed)
        chooser = _unwrapped(strategy).set_params(random_state=seed)
        if "classes" in chooser.get_params():
            chooser.set_params(classes=class_codes(pool))
        wanted = inspect.signature(chooser.query).parameters
        offered = models_for(self._chooser, pool, windows, seed)
        models = {name: model for name, model in offered.items() if name in wanted}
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


def strategy_classes() -> dict[str, Any]:
    """The library's pool strategies for classification, by name."""
    try:
        import skactiveml.pool
    except ImportError as error:
        raise BearingLabError(
            f"This strategy needs scikit-activeml. Install it with: {install_command('strategies')}"
        ) from error
    members: list[tuple[str, Any]] = inspect.getmembers(skactiveml.pool, inspect.isclass)
    return {
        name: kind
        for name, kind in members
        # Those that take `reg` are for regression.
        if name != BASE_CLASS and "reg" not in inspect.signature(kind.query).parameters
    }


def _built(key: str, name: str, settings: Mapping[str, Any]) -> Any:
    if name == BASE_CLASS:
        raise BearingLabError(
            f"{key} is {name}, which is only a base class. "
            "Choose MonteCarloEER or ValueOfInformationEER."
        )
    kinds = strategy_classes()
    require_choice(key, name, kinds)
    wanted = inspect.signature(kinds[name]).parameters
    arguments: dict[str, Any] = {**DEFAULT_SETTINGS.get(name, {}), **settings}
    if "classes" in wanted:
        arguments["classes"] = None  # set at each query, as a labelling may meet new ones
    if "query_strategy" in wanted:
        inner, inner_key = arguments.get("query_strategy"), "strategy.settings.query_strategy"
        if inner is None:
            raise BearingLabError(
                f"{name} needs a strategy to wrap. Name one, as in +{inner_key}=MonteCarloEER."
            )
        if isinstance(inner, str):
            arguments["query_strategy"] = _built(inner_key, inner, {})
    return kinds[name](**arguments)


def _unwrapped(strategy: Any) -> Any:
    inner = getattr(strategy, "query_strategy", None)
    return strategy if inner is None else _unwrapped(inner)
