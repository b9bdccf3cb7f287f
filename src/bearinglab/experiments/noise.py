"""White noise at a given signal-to-noise ratio, added before anything is measured."""

import hashlib
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from annotated_types import Interval

from bearinglab.support.settings import check_settings


@dataclass(frozen=True)
class Noise:
    """White Gaussian noise on each channel of each recording.

    Parameters
    ----------
    snr_db : the channel's variance over that of the noise, in dB; None adds no noise
    side : `both`, or `test` to train on clean signals

    Examples
    --------
    >>> tone = np.sin(np.arange(100_000))
    >>> added = Noise(snr_db=10).added_to(tone, seed=0) - tone
    >>> round(float(tone.var() / added.var()))
    10
    """

    snr_db: Annotated[float, Interval(ge=-100, le=200)] | None = None
    side: Literal["both", "test"] = "both"

    def __post_init__(self) -> None:
        check_settings(self, "noise.")

    @property
    def is_on_test_side_only(self) -> bool:
        return self.snr_db is not None and self.side == "test"

    def added_to(self, samples: np.ndarray, seed: int) -> np.ndarray:
        """A noisy copy of one channel. Its draw owes nothing to the ratio or to other channels."""
        if self.snr_db is None:
            return samples
        clean = np.ascontiguousarray(samples, dtype=np.float64)
        rng = np.random.default_rng([seed, int.from_bytes(hashlib.sha256(clean.data).digest())])
        return clean + clean.std() * 10 ** (-self.snr_db / 20) * rng.standard_normal(len(clean))

    def __str__(self) -> str:
        where = "the test side only" if self.side == "test" else "both sides"
        return "" if self.snr_db is None else f"noise at {self.snr_db:g} dB SNR on {where}"
