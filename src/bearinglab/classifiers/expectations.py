"""What physics expects of each class before any label: from a recording's signs to its class."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from bearinglab.domain.class_meaning import is_machine_trouble, parts_named
from bearinglab.domain.signs import Signs

STATES = ("quiet", "inner", "outer", "ball")
# The depth at which a sign is as likely as not to mean damage, and how fast the odds then grow.
EVEN_DEPTH = {"inner": 0.17, "outer": 0.14, "ball": 0.1, "cage": 0.15, "ball_hump": 0.08}
STEEPNESS, LEAST_DEPTH = 4, 0.005
# Impacts at no steady rate point to a ball, weakly, unless a deep family accounts for them.
EVEN_IMPULSIVENESS, IMPULSIVE_STEEPNESS, MOST_FOR_IMPACTS = 1.7, 10, 1.5
ACCOUNTING_DEPTH, ACCOUNTED_FOR = 0.2, 3
# How readily each kind of class shows each of `STATES`. A damaged ball often shows nothing.
SHOWS = {
    "sound": (1, 0.03, 0.03, 0.1),
    "inner": (0.03, 1, 0.01, 0.03),
    "outer": (0.07, 0.01, 1, 0.03),
    "ball": (0.18, 0.02, 0.02, 1),
    "unknown": (0.5, 0.5, 0.5, 0.5),
}


def kinds_of(name: str, healthy: Sequence[str]) -> list[str]:
    """The keys of `SHOWS` that a class name stands for."""
    if name in healthy or is_machine_trouble(name):
        return ["sound"]
    return sorted({part.replace("cage", "ball") for part in parts_named(name)}) or ["unknown"]


def state_chances(columns: np.ndarray, gain: float = 1) -> np.ndarray:
    """From signs (n_rows, N_SIGNS) to the chances (n_rows, len(STATES)) of what they show.

    Each part's depth is first multiplied by `gain`.
    """
    signs = dict(zip(Signs._fields, columns.T, strict=True))
    odds = {
        name: STEEPNESS * np.log((gain * signs[name] + LEAST_DEPTH) / even)
        for name, even in EVEN_DEPTH.items()
    }
    impacts = IMPULSIVE_STEEPNESS * np.log(signs["impulsiveness"] / EVEN_IMPULSIVENESS)
    is_accounted_for = np.maximum(signs["shaft"], signs["other"]) > ACCOUNTING_DEPTH
    impacts = np.minimum(impacts, MOST_FOR_IMPACTS) - ACCOUNTED_FOR * is_accounted_for
    ball = np.max([odds["ball"], odds["cage"], odds["ball_hump"], impacts], axis=0)
    by_state = np.column_stack([np.zeros(len(columns)), odds["inner"], odds["outer"], ball])
    return np.asarray(softmax(by_state, axis=1))


def class_chances(kinds: Sequence[Sequence[str]]) -> np.ndarray:
    """Shape (len(STATES), n_classes): given a state, the chance of each class."""
    shows = np.array([np.mean([SHOWS[kind] for kind in each], axis=0) for each in kinds]).T
    return np.asarray(shows / shows.sum(axis=1, keepdims=True))
