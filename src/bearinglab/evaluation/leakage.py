"""What test windows have in common with training windows, measured on the folds themselves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bearinglab.domain.windows import Windows
from bearinglab.evaluation.distinct_folds import DistinctFolds
from bearinglab.evaluation.splits import Fold

PHRASES = {"bearing": "a bearing", "recording": "a recording", "samples": "samples"}


@dataclass(frozen=True)
class Leakage:
    shares: dict[str, float]
    """For bearing, recording and samples: the share of test windows that have it in common."""
    notes: tuple[str, ...]

    @classmethod
    def measure(cls, windows: Windows, folds: Sequence[Fold]) -> Leakage:
        shares = DistinctFolds.of(folds).mean(
            [
                [
                    np.isin(windows.bearing[fold.test], windows.bearing[fold.train]).mean(),
                    np.isin(windows.take[fold.test], windows.take[fold.train]).mean(),
                    _overlapping(windows, fold).mean(),
                ]
                for fold in folds
            ]
        )
        notes = list(dict.fromkeys(note for fold in folds for note in fold.notes))
        if any(info.known_bearing is None and info.label for info in windows.recordings):
            notes.append(
                "Recordings that name no physical bearing each count as a bearing of their own; "
                "if several come from one bearing, the score is too high."
            )
        return cls(dict(zip(PHRASES, shares.tolist(), strict=True)), tuple(notes))

    @classmethod
    def worst(cls, splits: Mapping[str, Leakage]) -> Leakage:
        """For results that mix several splits, given by name."""
        shares = {name: max(each.shares[name] for each in splits.values()) for name in PHRASES}
        notes = [f"That is the most under any of the splits {', '.join(splits)}."]
        notes += dict.fromkeys(note for each in splits.values() for note in each.notes)
        return cls(shares, tuple(notes))

    @property
    def has_unseen_bearings(self) -> bool:
        """Whether some test windows come from bearings that were not trained on."""
        return not np.isclose(self.shares["bearing"], 1)

    @property
    def level(self) -> str:
        """The closest thing shared: samples, recording, bearing or none."""
        return next((name for name in reversed(PHRASES) if self.shares[name]), "none")

    def __str__(self) -> str:
        if self.level == "none":
            verdict = "Test windows share no bearing, recording or samples with training."
        else:
            shared = ", ".join(
                f"{PHRASES[name]} ({max(share, 0.01):.0%} of them)"
                for name, share in self.shares.items()
                if share
            )
            verdict = f"Test windows share with training: {shared}."
        return " ".join([verdict, *self.notes])


def _overlapping(windows: Windows, fold: Fold) -> np.ndarray:
    # Laying the takes end to end on one clock allows a single search.
    offset = windows.take * (windows.stop_s.max() + 1)
    start, stop = offset + windows.start_s, offset + windows.stop_s
    margin = 0.5 / windows.rates_hz.max()
    begun = np.searchsorted(np.sort(start[fold.train]), stop[fold.test] - margin)
    ended = np.searchsorted(np.sort(stop[fold.train]), start[fold.test] + margin)
    return np.asarray(begun > ended)
