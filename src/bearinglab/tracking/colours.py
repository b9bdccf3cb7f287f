"""Colours that tell runs apart. MLflow's own come from the run's id, and often coincide."""

from colorsys import hls_to_rgb
from itertools import count
from typing import Any

COLOUR_TAG = "mlflow.runColor"
# The first six are Okabe and Ito's, which colour-blind readers can tell apart.
FIRST_COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#7b3294", "#8c564b", "#777777", "#a6c600"),
)
GOLDEN_TURN = 0.381966  # each new hue falls into the widest gap between the earlier ones
LIGHTNESSES = (0.3, 0.5, 0.7)


def colour(number: int) -> str:
    """The colour of a sweep's job.

    >>> colour(0), colour(10)
    ('#0072b2', '#...')
    """
    if number < len(FIRST_COLOURS):
        return FIRST_COLOURS[number]
    lightness = LIGHTNESSES[number % len(LIGHTNESSES)]
    parts = hls_to_rgb(number * GOLDEN_TURN % 1, lightness, 0.8)
    return "#" + bytes(round(255 * part) for part in parts).hex()


def colour_apart(client: Any, runs: list[Any]) -> None:
    """Give a new colour to each run that has none, or that of a run before it in the list."""
    owners = {run.data.tags.get(COLOUR_TAG): run for run in reversed(runs)}
    unused = (each for each in map(colour, count()) if each not in owners)
    for run in runs:
        present = run.data.tags.get(COLOUR_TAG)
        if not present or owners[present] is not run:
            client.set_tag(run.info.run_id, COLOUR_TAG, next(unused))
