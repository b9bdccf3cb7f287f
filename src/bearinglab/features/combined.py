"""Several extractors side by side."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Conditions
from bearinglab.features.base import Extractor


class Combined(Extractor):
    """The features of several extractors side by side, in the order of `parts`.

    Parameters
    ----------
    parts : extractors by name. `set_params` and a grid search reach them as `NAME__SETTING`

    Examples
    --------
    >>> from bearinglab.features.spectrum import SpectrumBands
    >>> from bearinglab.features.time_domain import TimeStatistics
    >>> both = Combined({"spectrum": SpectrumBands(), "statistics": TimeStatistics()})
    >>> both.set_params(spectrum__bands=8).transform(np.eye(3, 64)).shape
    (3, 15)
    """

    def __init__(self, parts: Mapping[str, Extractor]) -> None:
        self.parts = parts

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """With `deep`, also each part's settings, as `NAME__SETTING`."""
        params: dict[str, Any] = super().get_params(deep)
        for name, part in self.parts.items() if deep else ():
            params |= {f"{name}__{key}": value for key, value in part.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Takes the names that `get_params` gives."""
        self.parts = params.pop("parts", self.parts)
        for key, value in params.items():
            name, _, setting = key.partition("__")
            if setting and name in self.parts:
                self.parts[name].set_params(**{setting: value})
            else:
                super().set_params(**{key: value})
        return self

    @property
    def holds_gil(self) -> bool:
        return any(part.holds_gil for part in self.parts.values())

    @property
    def any_rate(self) -> bool:
        return all(part.any_rate for part in self.parts.values())

    @property
    def uses_speed(self) -> bool:
        return any(part.uses_speed for part in self.parts.values())

    def rate_for(self, own_hz: float, trained_hz: float) -> float:
        if not self.any_rate:
            return trained_hz
        return min(part.rate_for(own_hz, trained_hz) for part in self.parts.values())

    def within_windows(self) -> Combined:
        return Combined({name: part.within_windows() for name, part in self.parts.items()})

    def check(self, n_samples: int, conditions: Conditions | None) -> None:
        if not self.parts or not all(isinstance(p, Extractor) for p in self.parts.values()):
            raise BearingLabError("features.parts must hold one or more extractors.")
        for part in self.parts.values():
            part.check(n_samples, conditions or part.stated_conditions())

    def extract(self, windows: np.ndarray, conditions: Conditions | None) -> np.ndarray:
        return np.hstack([part.transform(windows, conditions) for part in self.parts.values()])
