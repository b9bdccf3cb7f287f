"""Figures that are drawn only when asked for, since importing Matplotlib alone takes long."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def later(function: str, *arguments: object) -> Callable[[], Figure]:
    """A call of the function of this name in `reports.figures`."""
    return partial(_draw, function, arguments)


def _draw(function: str, arguments: tuple[object, ...]) -> Figure:
    from bearinglab.reports import figures

    return getattr(figures, function)(*arguments)
