"""What a comparison's figures show."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from bearinglab.domain.errors import BearingLabError
from bearinglab.evaluation.intervals import Estimate
from bearinglab.experiments.comparison import keys
from bearinglab.experiments.comparison.grid import Grid
from bearinglab.experiments.comparison.layout import Heading
from bearinglab.experiments.comparison.standings import Standings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PANELS_PER_FIGURE = 6  # more would not fit a printed page


def x_key(grid: Grid, given: str | None) -> str | None:
    """The given key, or else the first with several numbers among the columns and rows."""
    shown = [key for key in grid.layout.columns + grid.layout.rows if not key.endswith("seed")]
    for key in [given] if given else shown:
        values = {keys.value(entry, key) for entry in grid.entries} - {None, keys.ABSENT}
        if all(map(keys.is_number, values)) and len(values) > 1:
            return key
    if given:
        raise BearingLabError(
            f"The x axis needs a key with two or more numbers, but {given} is "
            f"{', '.join(sorted(map(keys.as_text, values)))}. Use --columns for it."
        )
    return None


def draw(standings: Standings, metric: str, measure: str, x: str | None) -> dict[str, Figure]:
    """`scores` and, for learning curves, `curves`. Many panels go on in `scores_2` and so on."""
    from bearinglab.reports import comparison_figures as figures

    rows, found = standings.ordered_rows(), {}
    arms = {row.phrase for row in rows if row not in standings.methods}
    if x:
        arm_lines = {_without(x, row) for row in rows if row not in standings.methods}
        for name, panels in _in_figures("scores", _against(standings, x)):
            found[name] = figures.lines(panels, arm_lines, x, measure)
    else:
        scores = {
            column.phrase: {row.phrase: of[row].score if row in of else None for row in rows}
            for column, of in standings.of.items()
        }
        for name, panels in _in_figures("scores", scores):
            found[name] = figures.dots(panels, arms, measure)
    for name, panels in _in_figures("curves", _curves(standings.grid, rows)):
        found[name] = figures.lines(panels, arms, "Labels", metric)
    return found


def _in_figures(name: str, panels: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    items = list(panels.items())
    for number, start in enumerate(range(0, len(items), PANELS_PER_FIGURE), start=1):
        yield name if number == 1 else f"{name}_{number}", dict(items[start:][:PANELS_PER_FIGURE])


def _against(standings: Standings, x: str) -> dict[str, dict[str, dict[Any, Estimate]]]:
    """A line for each row and a panel for each column, once `x` is taken out of both."""
    panels: dict[str, dict[str, dict[Any, Estimate]]] = defaultdict(lambda: defaultdict(dict))
    for row in standings.ordered_rows():
        for column, cells in standings.grid.cells.items():
            settings = dict(row.settings + column.settings)
            if row in cells and settings.get(x, keys.ABSENT) != keys.ABSENT:
                panel, line = _without(x, column), _without(x, row)
                if not line and any(other.arm and x in dict(other.settings) for other in cells):
                    line = cells[row].entries[0].arm
                elif not line:
                    panel, line = "", panel  # lone lines compare better in one panel
                panels[panel][line][settings[x]] = cells[row].estimate
    return panels


def _without(key: str, heading: Heading) -> str:
    return Heading(tuple(each for each in heading.settings if each[0] != key), heading.arm).phrase


def _curves(grid: Grid, rows: list[Heading]) -> dict[str, dict[str, dict[Any, Estimate]]]:
    panels: dict[str, dict[str, dict[Any, Estimate]]] = defaultdict(dict)
    for column, cells in grid.cells.items():
        for row in rows:
            if row in cells and (pooled := cells[row].pooled).labels:
                points = map(pooled.folds.estimate, pooled.scores.T)
                panels[column.phrase][row.phrase] = dict(zip(pooled.labels, points, strict=True))
    return panels
