"""Figures that set methods side by side, with a panel for each task."""

import math
import textwrap
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bearinglab.evaluation.intervals import Estimate
from bearinglab.reports.figures import ShownFigure, plain

Line = Mapping[Any, Estimate]

WIDTH = 7.0  # inches: a paper's text
PANELS_ACROSS = 3
NAME_WIDTH = 30  # characters to a line
MOST_BANDS = 4  # more would hide each other
MOST_MARKED_POINTS = 12
LOG_FROM_RATIO = 30
DASHES = ("--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)))
MARKERS = "os^vD<>PX*"


def lines(
    panels: Mapping[str, Mapping[str, Line]], arms: Collection[str], x_label: str, y_label: str
) -> Figure:
    """Lines over numbers, with one legend. `arms` are grey. An x of None stands apart."""
    names = list(dict.fromkeys(name for panel in panels.values() for name in panel))
    legend = [_wrapped(name) for name in names if name]
    longest = max((len(line) for text in legend for line in text.splitlines()), default=0)
    across = max(1, min(len(legend), 90 // (longest + 8)))
    legend_height = 0.2 * sum(text.count("\n") + 1 for text in legend) / across
    figure, axes = _panels(list(panels), 2.7, legend_height + 0.3, sharey=True)
    styles, handles = _styles(names, arms), {}
    for axis, panel in zip(axes, panels.values(), strict=True):
        places = _set_x_axis(axis, {x for line in panel.values() for x in line})
        with_bands = len(panel.keys() - arms) <= MOST_BANDS
        for name, line in panel.items():
            xs = sorted(line, key=places.__getitem__)
            at, points = [places[x] for x in xs], [line[x] for x in xs]
            style: dict[str, Any] = styles[name] | (
                {"marker": ""} if len(places) > MOST_MARKED_POINTS else {}
            )
            (handles[name],) = axis.plot(at, [point.mean for point in points], ms=4, **style)
            if with_bands and name not in arms:
                ends = np.array([(point.low, point.high) for point in points], dtype=float)
                axis.fill_between(at, *ends.T, color=style["color"], alpha=0.07, linewidth=0)
        axis.set_xlabel(_wrapped(x_label))
        if (place := axis.get_subplotspec()) and place.is_first_col():
            axis.set_ylabel(_wrapped(y_label))
    if legend:
        shown = [handles[name] for name in names if name]
        figure.legend(
            shown, legend, loc="outside lower center", ncols=across, frameon=False, fontsize=9
        )
    return figure


def dots(
    panels: Mapping[str, Mapping[str, Estimate | None]], arms: Collection[str], label: str
) -> Figure:
    """Each name's mean and interval. Every panel has the same names."""
    names = list(next(iter(panels.values())))
    texts = [_wrapped(name) for name in names]
    row_height = 0.1 + 0.14 * max(text.count("\n") + 1 for text in texts)
    figure, axes = _panels(
        list(panels), 0.6 + row_height * len(names), 0.3, sharey=True, sharex=True
    )
    styles = _styles(names, arms)
    for axis, panel in zip(axes, panels.values(), strict=True):
        for row, (name, score) in enumerate(panel.items()):
            if score:
                color = styles[name]["color"]
                axis.plot(np.array([score.low, score.high], dtype=float), [row, row], color=color)
                axis.plot(score.mean, row, "o", color=color, ms=5)
        axis.set_yticks(range(len(names)), texts, fontsize=9)
        axis.set_ylim(len(names) - 0.5, -0.5)
        axis.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
        axis.tick_params(labelbottom=True)
    figure.supxlabel(plain(label), fontsize=10)
    return figure


def _panels(
    titles: list[str], height: float, extra_height: float, **shared: Any
) -> tuple[Figure, list[Axes]]:
    down = math.ceil(len(titles) / PANELS_ACROSS)
    across = math.ceil(len(titles) / down)
    figure = ShownFigure(figsize=(WIDTH, height * down + extra_height), layout="constrained")
    axes = list(figure.subplots(down, across, squeeze=False, **shared).flat)
    for axis, title in zip(axes, titles, strict=False):
        axis.set_title(_wrapped(title, 66 // across), fontsize=10)
        axis.grid(alpha=0.25)
    for unused in axes[len(titles) :]:
        unused.remove()
    return figure, axes[: len(titles)]


def _set_x_axis(axis: Axes, xs: set[Any]) -> dict[Any, float]:
    """Returns where each x goes."""
    numbers = sorted(x for x in xs if x is not None and math.isfinite(x)) or [0]
    first, last = numbers[0], numbers[-1]
    is_log = 1 < len(xs) <= MOST_MARKED_POINTS and 0 < first * LOG_FROM_RATIO <= last
    beyond = last * 3 if is_log else last + max((last - first) / 4, 1e-9)
    places = {x: x for x in numbers if x in xs} | dict.fromkeys(xs.difference(numbers), beyond)
    if is_log:
        axis.set_xscale("log")
    if is_log or len(xs) <= MOST_MARKED_POINTS / 2 or beyond in places.values():
        axis.set_xticks(list(places.values()), ["none" if x is None else f"{x:g}" for x in places])
        axis.minorticks_off()
    else:
        is_whole = all(float(x).is_integer() for x in numbers)
        axis.xaxis.set_major_locator(MaxNLocator(5, integer=is_whole, steps=[1, 2, 5, 10]))
    return places


def _styles(names: list[str], arms: Collection[str]) -> dict[str, dict[str, Any]]:
    """Ten colours, then the same again with dashes."""
    styles: dict[str, dict[str, Any]] = {}
    for number, name in enumerate(name for name in names if name not in arms):
        turn, color = divmod(number, len(MARKERS))
        dashes = ("-", *DASHES)[turn % (len(DASHES) + 1)]
        styles[name] = {"color": f"C{color}", "ls": dashes, "marker": MARKERS[color]}
    for number, name in enumerate(name for name in names if name in arms):
        turn, dash = divmod(number, len(DASHES))
        styles[name] = {"color": ("0.25", "0.6")[turn % 2], "ls": DASHES[dash], "lw": 1.2}
    return styles


def _wrapped(text: str, width: int = NAME_WIDTH) -> str:
    return textwrap.fill(plain(text), width)
