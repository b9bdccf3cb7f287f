"""Comparing runs from Python."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path

from bearinglab.domain.errors import BearingLabError
from bearinglab.experiments.comparison.gathering import Source, gather
from bearinglab.experiments.comparison.keys import as_text
from bearinglab.experiments.comparison.report import FILES, Comparison
from bearinglab.experiments.results.written_files import comparison_outputs
from bearinglab.support.settings import ShareOrAll, check


def compare(
    *runs: Source | Iterable[Source],
    sweep: str | None = None,
    rows: str | Sequence[str] | None = None,
    columns: str | Sequence[str] | None = None,
    baseline: str | float | None = None,
    x: str | None = None,
    metric: str = "accuracy",
    target: float = 0.9,
    output_dir: str | Path | None = None,
) -> Comparison:
    """Pool runs into one table and test their differences, as `bearinglab compare` does.

    Parameters
    ----------
    *runs
        Results, output folders or MLflow run ids, or lists of them.
    sweep
        A sweep's name. With neither runs nor a sweep: the latest sweep. MLflow is imported only for
        sweeps and run ids.
    rows
        Config keys for the rows, such as "strategy". By default, the method's varied keys.
    columns
        Keys for the columns, such as "dataset". By default, the task's. Seeds are pooled.
    baseline
        The row to test the others against. By default, all pairs are tested.
    x
        A numeric key to draw the scores against. By default, the first among columns and rows.
    metric
        Any that the runs logged, such as macro_f1 or false_alarm_rate.
    target
        The score, from 0 to 1, to count the labels to.
    output_dir
        A folder for the page, tables and figures. By default no file is written.

    Returns
    -------
    Comparison
        The table, its tests and the conclusion.

    Examples
    --------
    >>> from bearinglab import learning_curve
    >>> X, y = [[0], [1], [8], [9]] * 5, list("aabb") * 5
    >>> names = ["margin", "random"]
    >>> runs = [learning_curve(X, y, groups=None, queries=2, strategy=s, name=s) for s in names]
    >>> compare(runs, baseline="random").conclusion
    'In area under the accuracy curve, margin ties with the baseline random.'
    """
    check("The target (a fraction)", target, ShareOrAll)
    sources: list[Source] = []
    for each in runs:
        sources += each if isinstance(each, Iterable) and not isinstance(each, str) else [each]
    if runs and not sources and not sweep:
        raise BearingLabError("The list of runs is empty. Give results, folders or run ids.")
    folder = Path(output_dir) if output_dir else None
    with comparison_outputs(folder).reserved(FILES) if folder else nullcontext():
        comparison = Comparison(
            gather(sources, sweep, metric),
            metric,
            target,
            rows=rows,
            columns=columns,
            baseline=None if baseline is None else as_text(baseline),
            x=x,
        )
        if folder:
            comparison.write(folder)
    return comparison
