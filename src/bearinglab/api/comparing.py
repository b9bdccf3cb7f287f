"""Ranking runs from Python."""

from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

from bearinglab.domain.errors import BearingLabError
from bearinglab.experiments.comparison.gathering import Source, gather
from bearinglab.experiments.comparison.report import Comparison
from bearinglab.experiments.results.written_files import COMPARISON_FILES, comparison_outputs
from bearinglab.support.settings import ShareOrAll, check


def compare(
    *runs: Source | Iterable[Source],
    sweep: str | None = None,
    metric: str = "accuracy",
    target: float = 0.9,
    output_dir: str | Path | None = None,
) -> Comparison:
    """Rank runs that saw the same data and splits, as `bearinglab compare` does.

    Parameters
    ----------
    *runs : results, output folders or MLflow run ids, or lists of them
    sweep : a sweep's name. With neither runs nor a sweep: the latest sweep.
        MLflow is imported only for sweeps and run ids
    metric : a column of the runs' curves or scores, such as macro_f1
    target : the score, from 0 to 1, to count the labels to
    output_dir : a folder for comparison.csv and comparison.html. By default no file is written

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from bearinglab import learning_curve
    >>> X, y = [[0], [1], [8], [9]] * 5, list("aabb") * 5
    >>> runs = [learning_curve(X, y, queries=2, strategy=s, name=s) for s in ("margin", "random")]
    >>> compare(runs).table[["rank", "area"]].to_numpy().tolist()
    [[1.0, 1.0], [1.0, 1.0]]
    """
    check("The target (a fraction)", target, ShareOrAll)
    sources: list[Source] = []
    for each in runs:
        sources += each if isinstance(each, Iterable) and not isinstance(each, str) else [each]
    if runs and not sources and not sweep:
        raise BearingLabError("The list of runs is empty. Give results, folders or run ids.")
    folder = Path(output_dir) if output_dir else None
    with comparison_outputs(folder).reserved(COMPARISON_FILES) if folder else nullcontext():
        entries, left_out = gather(sources, sweep, metric)
        comparison = Comparison(entries, left_out, metric, target)
        if folder:
            comparison.write(folder)
    return comparison
