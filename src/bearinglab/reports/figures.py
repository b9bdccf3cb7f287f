"""Figures of an experiment's results."""

import io
import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

from bearinglab.evaluation.intervals import Estimate
from bearinglab.support.storage import written_whole
from bearinglab.support.text import printable

Curve = Mapping[int, Estimate]

# A confusion matrix grows up to this many classes, at which each cell still fits its percentage.
MOST_CLASSES_IN_FULL = 25
MOST_CLASS_NAMES = 60  # more would overlap along an axis of that size
LONGEST_CLASS_NAME = 30
DOTS_PER_INCH = 110
BAR_NAME_WIDTH = 45  # characters; leaves half of the figure to the bars


class ShownFigure(Figure):
    """A figure that a notebook shows without pyplot."""

    def _repr_png_(self) -> bytes:
        self.savefig(image := io.BytesIO(), format="png", dpi=DOTS_PER_INCH)
        return image.getvalue()

    def add_subplot(self, *arguments: Any, **options: Any) -> Any:
        axis = super().add_subplot(*arguments, **options)
        axis.spines[["top", "right"]].set_visible(False)
        return axis


def save_figure(draw: Callable[[], Figure], path: Path) -> None:
    """Write the figure that `draw` returns."""
    with written_whole(path) as scratch:
        draw().savefig(scratch, dpi=DOTS_PER_INCH)


def vector_image(figure: Figure, kind: str) -> bytes:
    """As pdf or svg. The same figure gives the same bytes, and journals accept its fonts."""
    undated = {"CreationDate" if kind == "pdf" else "Date": None}
    with rc_context({"pdf.fonttype": 42, "svg.hashsalt": "bearinglab"}):
        figure.savefig(image := io.BytesIO(), format=kind, metadata=undated)
    return image.getvalue()


def try_to_save(draw: Callable[[], Figure], path: Path) -> str | None:
    """`save_figure`, but a failure is returned as a sentence, so that it costs nothing else."""
    try:
        save_figure(draw, path)
    except Exception as error:
        return f"{path.name} could not be drawn ({type(error).__name__}: {error})."
    return None


def learning_curves(panels: Mapping[str, Mapping[str, Curve]], title: str, note: str) -> Figure:
    """One panel per metric and one line per arm, with 95% bands."""
    figure = _figure(max(7, 4 * len(panels)), 4.2, title, note)
    grid = figure.add_gridspec(2, 1, height_ratios=[1, 0.001])
    axes = grid[0].subgridspec(1, len(panels)).subplots(sharey=True, squeeze=False)[0]
    for axis, (metric, curves) in zip(axes, panels.items(), strict=True):
        for name, curve in curves.items():
            means = [point.mean for point in curve.values()]
            axis.plot(list(curve), means, label=plain(name), marker="o" if len(curve) == 1 else "")
            bands = np.array([(point.low, point.high) for point in curve.values()], dtype=float)
            axis.fill_between(
                list(curve), *bands.T, alpha=0.18 if len(curves) < 4 else 0.07, linewidth=0
            )
        axis.set(xlabel="Labels", title=heading(metric))
        axis.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]))
        axis.grid(alpha=0.25)
    _legend_below(axes[0], figure.add_subplot(grid[1]))
    return figure


def score_bars(scores: Mapping[str, Estimate], metric: str, title: str, note: str) -> Figure:
    names = [textwrap.fill(plain(name), BAR_NAME_WIDTH) for name in scores]
    most_lines = max(name.count("\n") + 1 for name in names)
    figure = _figure(8, 1.8 + 0.2 * (most_lines + 1) * len(scores), title, note)
    axis = figure.subplots()
    for row, score in enumerate(scores.values()):
        axis.barh(row, score.mean, color="C0", alpha=0.75)
        axis.plot(np.array([score.low, score.high], dtype=float), [row, row], color="black")
        axis.text(1.01, row, f"{score.mean:.3f}", va="center")
    axis.set_yticks(range(len(scores)), names)
    axis.set(xlim=(0, 1), xlabel=heading(metric))
    axis.invert_yaxis()
    return figure


def score_against_size(
    trials: pd.DataFrame, chosen: int, enough: float, labels: tuple[str, str], title: str, note: str
) -> Figure:
    """`trials` has the columns trial, size, state and score."""
    figure = _figure(7, 4.4, title, note)
    axis, below = figure.subplots(2, height_ratios=[1, 0.001])
    for state, marker in {"complete": "o", "pruned": "x"}.items():
        if len(some := trials[trials["state"] == state]):
            axis.scatter(some["size"], some["score"], marker=marker, label=state)
    pick = trials[trials["trial"] == chosen]
    axis.scatter(pick["size"], pick["score"], s=220, fc="none", ec="C3", lw=2, label="chosen")
    axis.axhline(enough, color="0.4", linestyle="--", label="best minus the tolerance")
    axis.set(xscale="log", xlabel=labels[0], ylabel=labels[1])
    axis.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.xaxis.set_major_formatter("{x:g}")
    axis.xaxis.set_minor_formatter("")
    axis.margins(0.08)
    _legend_below(axis, below)
    return figure


def confusion(counts: np.ndarray, classes: Sequence[str], title: str, note: str) -> Figure:
    """Each row shows where the windows of one true class went. Many classes get only colours."""
    in_full = len(classes) <= MOST_CLASSES_IN_FULL
    side = 3.6 + 0.4 * min(len(classes), MOST_CLASSES_IN_FULL)
    figure = _figure(side + 0.6, side, title, note)
    axis = figure.subplots()
    totals = counts.sum(axis=1, keepdims=True)
    shares = counts / np.where(totals, totals, 1)
    image = axis.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    if in_full:
        for row, column in np.argwhere(counts):
            share = shares[row, column]
            text = f"{share:.0%}" if share >= 0.005 else "<1%"
            axis.text(column, row, text, ha="center", va="center", c="w" if share > 0.5 else "k")
    else:
        figure.colorbar(image, shrink=0.5, label="Share of the true class")
    ticks = range(0, len(classes), math.ceil(len(classes) / MOST_CLASS_NAMES))
    names = [plain(shortened(classes[tick])) for tick in ticks]
    axis.set_xticks(
        ticks, names, rotation=30 if in_full else 90, ha="right" if in_full else "center"
    )
    axis.set_yticks(ticks, names)
    axis.set(xlabel="Predicted", ylabel="True")
    return figure


def _legend_below(axis: Axes, below: Axes) -> None:
    """The legend gets axes of its own, so that it covers neither the data nor the note."""
    figure = below.get_figure(root=True)
    assert figure
    handles, names = axis.get_legend_handles_labels()
    room = int(figure.get_figwidth() * 12)  # characters
    names = [textwrap.fill(name, room) for name in names]
    in_one_row = sum(len(name) + 8 for name in names) <= room
    columns = len(names) if in_one_row else 1
    below.axis("off")
    below.legend(handles, names, loc="upper center", ncols=columns, frameon=False, fontsize=9)
    lines = sum(name.count("\n") + 1 for name in names)
    figure.set_figheight(figure.get_figheight() + 0.2 * lines / columns)


def plain(text: str) -> str:
    """Users' names may hold dollar signs, which must not be read as formulas."""
    return printable(text).replace("$", r"\$")


def shortened(name: str) -> str:
    half = LONGEST_CLASS_NAME // 2
    return name if len(name) <= LONGEST_CLASS_NAME else f"{name[:half]}…{name[-half:]}"


def heading(metric: str) -> str:
    return (
        plain(metric).replace("_", " ").capitalize().replace("f1", "F1").replace("auroc", "AUROC")
    )


def _figure(width: float, height: float, title: str, note: str) -> Figure:
    figure = ShownFigure(figsize=(width, height), layout="constrained")
    figure.suptitle(textwrap.fill(plain(title), int(width * 10)))
    figure.supxlabel(textwrap.fill(plain(note), int(width * 15)), fontsize=8, color="0.3")
    return figure
