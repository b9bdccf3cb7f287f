"""What the classifiers share that read raw samples, through a library of an extra."""

import threading
from importlib.util import find_spec
from typing import ClassVar

import numpy as np

from bearinglab.classifiers.base import Classifier
from bearinglab.domain.errors import BearingLabError, install_command

ONE_AT_A_TIME = threading.Lock()
"""These libraries seed generators that all threads share, and Numba's own pool takes one caller."""


class SampleClassifier(Classifier):
    """Each row of X is one window of samples, as `features=raw` gives."""

    extra: ClassVar[str]
    libraries: ClassVar[tuple[str, ...]]
    """The extra's modules, which are imported only on use."""
    min_samples: ClassVar[int]

    def check(self) -> None:
        super().check()
        if missing := [name for name in self.libraries if not find_spec(name)]:
            raise BearingLabError(
                f"{type(self).__name__} needs {' and '.join(missing)}. "
                f"Install the `{self.extra}` extra with: {install_command(self.extra)}"
            )

    def require_length(self, n_samples: int) -> None:
        """Raise `BearingLabError` if such windows are too short."""
        if n_samples < self.min_samples:
            raise BearingLabError(
                f"{type(self).__name__} needs windows of at least {self.min_samples} samples, "
                f"not {n_samples}. Lengthen the window."
            )

    def _as_series(self, X: np.ndarray) -> np.ndarray:
        """Shape (n_windows, 1 channel, n_samples) in single precision, as both libraries take."""
        self.check()  # a saved model may be opened where the extra is missing
        self.require_length(X.shape[1])
        return X[:, None].astype(np.float32)
