"""Results for each physical bearing, since a mean over windows hides the ones always missed."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from bearinglab.domain.windows import Windows


def per_bearing(windows: Windows, tested: Iterable[tuple[np.ndarray, np.ndarray]]) -> pd.DataFrame:
    """`tested` gives each fold's test rows and their probabilities."""
    answers = np.zeros((len(windows.recordings), len(windows.classes)), dtype=int)
    for rows, probabilities in tested:
        np.add.at(answers, (windows.recording[rows], probabilities.argmax(axis=1)), 1)
    totals: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for info, counts in zip(windows.recordings, answers.tolist(), strict=True):
        if any(counts) and info.label:
            key = (info.bearing or info.take or info.name, info.label)
            totals[key].update(dict(zip(windows.classes, counts, strict=True)))
    return pd.DataFrame(
        {
            "bearing": bearing,
            "label": label,
            "windows_tested": counts.total(),
            "accuracy": counts[label] / counts.total(),
            "commonest_answer": counts.most_common(1)[0][0],
        }
        for (bearing, label), counts in sorted(totals.items())
    )
