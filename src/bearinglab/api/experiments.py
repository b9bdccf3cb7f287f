"""Running and tuning experiments from Python."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bearinglab.api.invoking import run_invocation, tune_invocation
from bearinglab.config.invocation import Invocation
from bearinglab.datasets.arrays import Arrays
from bearinglab.domain.bearing import FaultOrders
from bearinglab.domain.errors import BearingLabError, require_choice
from bearinglab.domain.recording import Dataset, Recording
from bearinglab.experiments.results.run_result import RunResult, TuneResult
from bearinglab.features.cache import IN_MEMORY
from bearinglab.support.progress import showing_progress

PARTS = ("dataset", "features", "classifier", "strategy", "split", "protocol")


def run(
    *overrides: str,
    output_dir: str | Path | None = None,
    track: bool = False,
    config_dir: str | Path | None = None,
    progress: bool = False,
    **parts: Any,
) -> RunResult:
    """Run one experiment, as `bearinglab run` does.

    Parameters
    ----------
    *overrides
        As on the command line, such as "classifier=svm" or "repeats=3".
    output_dir
        A folder for the tables, figures and model. By default no file is written.
    track
        Also keep the run in MLflow, with its files in `output_dir` or a new folder under outputs/,
        and features in the cache folder. By default MLflow is not even imported.
    config_dir
        A folder with configs of your own.
    progress
        Show progress bars.
    **parts
        Dataset, features, classifier, strategy, split or protocol, each as the name of a config or
        as an object. A classifier is any of scikit-learn's with `predict_proba`. A dataset is
        `Arrays`, a list of `Recording`, or an object with `recordings()`.

    Returns
    -------
    RunResult
        The scores, tables, figures and model.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> small = ["dataset.bearings_per_class=2", "dataset.seconds=1", "repeats=2"]  # simulated
    >>> result = run(*small, protocol="holdout", features="statistics", classifier=GaussianNB())
    >>> result.model.classes, len(result.tables["scores"])
    (['ball', 'healthy', 'inner', 'outer'], 2)
    """
    call = _invocation("config", overrides, parts, config_dir, output_dir, track)
    with showing_progress(progress):
        return run_invocation(call, track=track)


def learning_curve(
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None,
    *,
    features: Any = None,
    rate_hz: float | None = None,
    rpm: ArrayLike | None = None,
    bearing_type: str | int | FaultOrders | None = None,
    classifier: Any = None,
    strategy: Any = None,
    split: Any = None,
    initial_per_class: int | None = None,
    queries: int | None = None,
    batch_size: int | None = None,
    repeats: int | None = None,
    seed: int | None = None,
    healthy: str | int | None = None,
    name: str | None = None,
    overrides: Sequence[str] = (),
    output_dir: str | Path | None = None,
    track: bool = False,
    config_dir: str | Path | None = None,
    progress: bool = False,
) -> RunResult:
    """Score active learning against random selection and Naive Bayes, label by label.

    An option left at None has the value that `bearinglab run --help` shows.

    Parameters
    ----------
    X
        Shape (n_rows, n_features) or, with `features` and `rate_hz`, (n_rows, n_samples).
    y
        Shape (n_rows,); the true labels, which the learner is told only when it asks.
    groups
        Shape (n_rows,); each row's physical bearing, which a split keeps on one side. Give None
        only if no two rows share a bearing.
    features, classifier, strategy, split
        Each the name of a config, or an object.
    rate_hz, rpm, bearing_type
        As for `Arrays`.
    initial_per_class
        Labels of each class that are given at the start.
    queries
        Labels to ask for after those.
    batch_size
        Labels to ask for between two fits.
    repeats
        How many splits are drawn.
    seed
        Fixes the splits and every other random draw.
    healthy
        The class that means no fault, unless it has a usual name such as normal.
    name
        What reports and comparisons call the run.
    overrides
        Any other setting, such as ["protocol.labeller.error_rate=0.1"].
    output_dir, track, config_dir, progress
        As for `run`.

    Returns
    -------
    RunResult
        In its tables, the column `window` is the position of a row in `X`.

    Examples
    --------
    >>> y = np.repeat(["healthy", "inner"], 40)
    >>> X = np.random.default_rng(0).normal(size=(80, 3)) + 9 * (y == "inner")[:, None]
    >>> result = learning_curve(X, y, groups=np.arange(80) // 10, queries=3, repeats=2)
    >>> result.tables["mean_curves"]["labels"].tolist(), result.metrics["accuracy"]
    ([4, 5, 6, 7], 1.0)
    """
    if rate_hz is not None and features is None and (rpm is None or bearing_type is None):
        raise BearingLabError(
            'With rate_hz, the rows of X are windows. Choose features, such as "statistics", '
            "or give rpm and bearing_type for the default ones."
        )
    dataset = Arrays(X, y, groups, rate_hz=rate_hz, rpm=rpm, bearing_type=bearing_type)
    parts = {"features": features, "classifier": classifier, "strategy": strategy, "split": split}
    values = {
        "protocol.initial_per_class": initial_per_class,
        "protocol.queries": queries,
        "protocol.batch_size": batch_size,
        "repeats": repeats,
        "seed": seed,
        "healthy": healthy,
        "name": name,
    }
    overrides = [overrides] if isinstance(overrides, str) else overrides
    parts["dataset"] = dataset
    call = _invocation("config", overrides, parts, config_dir, output_dir, track, values)
    with showing_progress(progress):
        return run_invocation(call, track=track)


def tune(
    *overrides: str,
    output_dir: str | Path | None = None,
    track: bool = False,
    config_dir: str | Path | None = None,
    progress: bool = False,
    **parts: Any,
) -> TuneResult:
    """Search settings on the training side and test the choice once, as `bearinglab tune` does.

    Parameters
    ----------
    *overrides
        As for `run`, and settings of the search such as "search.trials=20".
    track
        As for `run`. It also stores the study, which can then be resumed; so does an override of
        search.storage or search.study.
    output_dir, config_dir, progress
        As for `run`.
    **parts
        As for `run`. The settings of a scikit-learn object are searched like a config's.

    Returns
    -------
    TuneResult
        The chosen settings, the trials and the test scores.

    Examples
    --------
    >>> data = Arrays([[0], [1], [8], [9]] * 9, list("aabb") * 9, groups=None)
    >>> tune("search.trials=2", dataset=data, protocol="holdout").trials["score"].tolist()
    [1.0, 1.0]
    """
    call = _invocation("tune", overrides, parts, config_dir, output_dir, track)
    with showing_progress(progress):
        return tune_invocation(call, track=track)


@dataclass(frozen=True)
class Recordings:
    """A dataset of recordings that are in memory."""

    items: Sequence[Recording]

    def recordings(self) -> Sequence[Recording]:
        return self.items


def _invocation(
    config_name: str,
    overrides: Sequence[str],
    parts: Mapping[str, Any],
    config_dir: str | Path | None,
    output_dir: str | Path | None,
    track: bool,
    values: Mapping[str, Any] | None = None,
) -> Invocation:
    for group, part in parts.items():
        require_choice('A keyword (other settings are overrides, like "seed=1")', group, PARTS)
        if isinstance(part, type):
            raise BearingLabError(f"{group} is a class. Give an object: {part.__name__}().")
    parts = {**parts, "dataset": _as_dataset(parts.get("dataset"))}
    values = {**(values or {}), "output_dir": output_dir and str(output_dir)}
    values = {k: v.item() if isinstance(v, np.generic) else v for k, v in values.items()}
    call = Invocation.of_call(
        config_name, overrides, config_dir=config_dir, parts=parts, values=values
    )
    return call.with_folder() if track else call.with_default("feature_cache", IN_MEMORY)


def _as_dataset(given: Any) -> Any:
    if given is None or isinstance(given, str):
        return given
    if isinstance(given, Dataset) and callable(given.recordings):
        return given
    items = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(item, Recording) for item in items):
        raise BearingLabError(
            f"dataset is a {type(given).__name__}. Give the name of a config, Arrays(X, y, groups) "
            "or a list of Recording, such as bearinglab.load(folder) gives."
        )
    return Recordings(items)
