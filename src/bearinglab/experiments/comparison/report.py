"""A comparison as DataFrames, terminal text, a page and files for a paper."""

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from bearinglab.experiments.comparison import drawings, frames, shown_tables, wording
from bearinglab.experiments.comparison.entries import direction
from bearinglab.experiments.comparison.gathering import Gathered
from bearinglab.experiments.comparison.grid import Grid
from bearinglab.experiments.comparison.layout import Keys, Layout
from bearinglab.experiments.comparison.ranking import runs_frame
from bearinglab.experiments.comparison.standings import Standings
from bearinglab.experiments.results.written_files import comparison_outputs
from bearinglab.reports.latex import latex_table
from bearinglab.reports.pages import render, write_page
from bearinglab.reports.tables import text_table, write_csv
from bearinglab.support.storage import write_text
from bearinglab.support.text import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FILES = (
    *("comparison.csv", "comparison_cells.csv", "comparison_repeats.csv"),
    *("comparison.tex", "comparison.html"),
    *(f"comparison_{name}.{kind}" for name in ("scores", "curves") for kind in ("pdf", "svg")),
)


class Comparison:
    """The result of `compare`. Printing it gives the command's report; a notebook shows its page.

    Attributes
    ----------
    conclusion
        One sentence.
    scores
        A DataFrame of the pooled means, in the table's rows and columns.
    overall
        A DataFrame with each row's mean over the columns, its difference from the baseline or the
        best, the corrected p, its verdict, mean rank and place. Empty if nothing is ranked.
    cells
        A tidy DataFrame with the same for each cell, and a column per varied key.
    repeats
        A tidy DataFrame with a row per run, arm and repeat.
    table
        A DataFrame with a row per run and the columns of comparison.csv. Runs with the same data,
        splits and label counts form a `group`, and `rank` orders their means.
    latex
        The table as LaTeX source.
    figures
        Matplotlib figures by name, drawn when first asked for.
    notes
        Sentences on what was left out, pooled and tested.
    output_dir
        Where the files are, or None.

    Examples
    --------
    >>> import bearinglab
    >>> X, y = [[0], [1], [8], [9]] * 5, list("aabb") * 5
    >>> run = bearinglab.learning_curve(X, y, groups=None, queries=2)
    >>> bearinglab.compare(run).overall.index.tolist()
    ['active', 'random arm', 'Naive Bayes arm']
    """

    def __init__(
        self,
        runs: Gathered,
        metric: str,
        target: float,
        *,
        rows: Keys = None,
        columns: Keys = None,
        baseline: str | None = None,
        x: str | None = None,
    ) -> None:
        self.metric, self.target = metric, target
        self.output_dir: Path | None = None
        self._runs = runs
        self._grid = Grid(runs.entries, Layout.choose(runs.entries, rows, columns, x, baseline))
        self._x = drawings.x_key(self._grid, x)
        self._standings = Standings(self._grid, direction(metric), baseline)
        self._measure = wording.measure_name(self._standings, metric)
        self.conclusion = wording.conclusion(self._standings, metric)
        unmatched = [f"{name} (another row lacks its counterpart)" for name in self._grid.unmatched]
        self._left_out = [f"Left out: {name}" for name in runs.left_out + unmatched]
        self._method = wording.notes(self._standings)
        self.notes = self._left_out + self._method

    @cached_property
    def scores(self) -> pd.DataFrame:
        return frames.scores_frame(self._standings, self.metric)

    @cached_property
    def overall(self) -> pd.DataFrame:
        return frames.overall_frame(self._standings)

    @cached_property
    def cells(self) -> pd.DataFrame:
        return frames.cells_frame(self._standings, self.metric)

    @cached_property
    def repeats(self) -> pd.DataFrame:
        return frames.repeats_frame(self._grid, self.metric)

    @cached_property
    def table(self) -> pd.DataFrame:
        varied = partial(frames.varied, self._grid)
        return runs_frame(self._runs.entries, direction(self.metric), self.target, varied)

    @cached_property
    def latex(self) -> str:
        table = self._tables[0]
        caption = f"{table.title}. {wording.latex_key(self._standings)}"
        rows = [[(cell.value, cell.remark) for cell in row] for row in table.rows]
        return latex_table(table.header, rows, caption.strip())

    @cached_property
    def figures(self) -> dict[str, Figure]:
        return drawings.draw(self._standings, self.metric, self._measure, self._x)

    def write(self, folder: str | Path) -> None:
        """Write the page, the CSV files, the LaTeX table and the figures to `folder`."""
        from bearinglab.reports.figures import vector_image

        outputs = comparison_outputs(Path(folder))
        with outputs.writing() as scratch:
            write_csv(self.table, scratch / "comparison.csv")
            write_csv(self.cells, scratch / "comparison_cells.csv")
            write_csv(self.repeats, scratch / "comparison_repeats.csv")
            write_text(scratch / "comparison.tex", self.latex)
            for name, figure in self.figures.items():
                (scratch / f"comparison_{name}.pdf").write_bytes(vector_image(figure, "pdf"))
                (scratch / f"comparison_{name}.svg").write_bytes(self._images[name])
            write_page("comparison", scratch / "comparison.html", **self._content)
            written = {path.name for path in scratch.iterdir()}
        # An earlier comparison's figures would pass for this one's.
        outputs.remove(outputs.record().files.keys() - written)
        self.output_dir = Path(folder)

    def __repr__(self) -> str:
        lines = [self.conclusion, f"{self._origin}.", *self._left_out, ""]
        for table in self._tables:
            rows = [list(map(str, row)) for row in table.rows]
            lines += [table.title, text_table(table.header, rows), ""]
        lines += self._method
        if self.output_dir:
            lines.append(f"Report: {self.output_dir / 'comparison.html'}")
        return printable("\n".join(lines))

    def _repr_html_(self) -> str:
        return render("comparison_body", **self._content)

    @property
    def _origin(self) -> str:
        count = len({entry.run_id for entry in self._grid.entries})
        seeds = len({entry.settings.get("seed") for entry in self._grid.entries})
        text = f"{count} run{'s' * (count > 1)}"
        if self._runs.origins:
            text += f" from {wording.listed(self._runs.origins)}"
        elif count == 1:
            text += f": {self._grid.entries[0].name}"
        layout = self._grid.layout
        is_pooled = seeds > 1 and "seed" not in layout.rows + layout.columns
        return f"{text}, pooled over {seeds} seeds" if is_pooled else text

    @cached_property
    def _tables(self) -> list[shown_tables.ShownTable]:
        tables = [
            shown_tables.scores_table(self._standings, self._measure, self.metric),
            shown_tables.differences_table(self._standings, self.metric),
            *shown_tables.curve_tables(self._standings, self.metric, self.target),
        ]
        return [table for table in tables if table.rows]

    @cached_property
    def _images(self) -> dict[str, bytes]:
        from bearinglab.reports.figures import vector_image

        return {name: vector_image(figure, "svg") for name, figure in self.figures.items()}

    @property
    def _content(self) -> dict[str, Any]:
        return {
            "conclusion": self.conclusion,
            "origin": self._origin,
            "left_out": self._left_out,
            "tables": self._tables,
            "images": self._images,
            "notes": self._method,
            "has_baseline": self._standings.baseline is not None,
        }
