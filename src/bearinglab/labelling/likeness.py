"""Which recordings resemble none of the labelled ones. It does not ask the classifier."""

from collections.abc import Collection as Positions

import numpy as np
from numpy.random import Generator

from bearinglab.classifiers.expectations import state_chances
from bearinglab.domain.signs import N_SIGNS
from bearinglab.features.findings import Findings
from bearinglab.labelling.collection import Collection

# Other loads of one CWRU bearing typically lie 2 dB away, and the nearest other class 4 dB.
LIKE_DB = 3
CLEAR_CHANCE = 0.9
UNCLEAR = 0


class Likeness:
    """Recordings are alike if their lines clearly show the same part, or else by their spectra."""

    def __init__(self, collection: Collection) -> None:
        self._shapes = _spectrum_shapes(collection)
        self._squares = (self._shapes**2).sum(axis=1)
        self._parts = self._states = np.full(len(self._shapes), UNCLEAR)
        self.has_signs = isinstance(collection.extractor, Findings)
        if self.has_signs:
            chances = state_chances(collection.features[collection.bounds[:-1], :N_SIGNS])
            self._states = chances.argmax(axis=1)
            self._parts = self._states * (chances.max(axis=1) > CLEAR_CHANCE)
        self._latest: tuple[frozenset[int], np.ndarray] = frozenset(), self._squares + np.inf

    def unlike(self, labelled: Positions[int]) -> np.ndarray:
        """Shape (n_recordings,)."""
        is_part_new = ~np.isin(self._parts, self._parts[list(labelled)])
        is_far = self._distances_db(labelled) > LIKE_DB
        return np.where(self._parts == UNCLEAR, is_far, is_part_new)

    def least_like(self, unlike: np.ndarray, labelled: Positions[int]) -> int:
        """One of `unlike`: with clear lines if any has them, and then the farthest."""
        clear = unlike[self._parts[unlike] != UNCLEAR]
        among = clear if len(clear) else unlike
        return int(among[self._distances_db(labelled)[among].argmax()])

    def varied_sample(self, is_wanted: np.ndarray, size: int, rng: Generator) -> np.ndarray:
        """Up to `size` recordings. Rare signs keep all of theirs, as a fleet's few faults must."""
        counts = np.bincount(self._states[is_wanted])
        chosen = []
        for done, state in enumerate(np.argsort(counts)):
            share = min(counts[state], size // (len(counts) - done))
            group = np.flatnonzero(is_wanted & (self._states == state))
            chosen.append(rng.choice(group, share, replace=False))
            size -= share
        return np.concatenate(chosen)

    def _distances_db(self, labelled: Positions[int]) -> np.ndarray:
        """From each spectrum's shape to the nearest labelled one: the RMS over bands."""
        known, nearest = self._latest  # as a rule, only one label is new
        if not known.issubset(labelled):
            known, nearest = frozenset(), self._squares + np.inf
        for position in set(labelled) - known:
            squares = self._squares + self._squares[position]
            nearest = np.minimum(nearest, squares - self._shapes @ (2 * self._shapes[position]))
        self._latest = frozenset(labelled), nearest
        return np.asarray(np.sqrt(np.maximum(nearest, 0)))


def _spectrum_shapes(collection: Collection) -> np.ndarray:
    """The mean over each recording's channels, scaled so that distances are RMS decibels."""
    infos = collection.by_channel.recordings
    shared = min(len(info.levels_db) for info in infos)
    sizes = np.array([len(item) for item in collection.channels])
    if not shared:
        return np.zeros((len(sizes), 1))
    levels = np.array([info.levels_db[:shared] for info in infos])
    means = np.add.reduceat(levels, sizes.cumsum() - sizes) / sizes[:, None]
    return np.asarray((means - means.mean(axis=1, keepdims=True)) / np.sqrt(shared))
