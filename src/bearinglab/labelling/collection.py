"""The recordings of a source that can be labelled, with their features."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bearinglab.datasets.files import Entry
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.recording import Recording
from bearinglab.domain.windows import Windows
from bearinglab.features.base import Extractor
from bearinglab.features.table import check_extractor, feature_table
from bearinglab.features.windowing import Windowing
from bearinglab.labelling.screening import Screening, identity


@dataclass(frozen=True)
class Recipe:
    """How to get from recordings to features."""

    windowing: Windowing
    extractor: Extractor
    fallback: Extractor | None = None
    """Stands in if the recordings do not suit `extractor`."""
    may_shorten: bool = True
    workers: int = 1
    cache_folder: str | None = None


@dataclass(frozen=True, eq=False)
class Collection:
    """`entries`, `digests` and `windows.recordings` have one item per recording."""

    entries: list[Entry]
    digests: list[str]
    windows: Windows
    features: np.ndarray
    extractor: Extractor
    notices: list[str]
    """What was left out or adapted, and why."""

    @cached_property
    def position(self) -> dict[str, int]:
        return {digest: position for position, digest in enumerate(self.digests)}

    @cached_property
    def bounds(self) -> np.ndarray:
        """Recording i has the windows from `bounds[i]` up to `bounds[i + 1]`."""
        return np.searchsorted(self.windows.recording, np.arange(len(self.entries) + 1))

    def read(self, position: int) -> Recording:
        recording = self.entries[position].read()
        if identity(recording) != self.digests[position]:
            raise BearingLabError(
                f"{recording.name} has changed since the start. Restart `bearinglab label`."
            )
        return recording


def collect(entries: list[Entry], recipe: Recipe, answered: Container[str] = ()) -> Collection:
    """`answered` holds the digests that the log knows; of two copies, that one stays."""
    screening = Screening(entries, answered)
    if recipe.windowing.rate_hz == "lowest":
        screening.drop_too_slow()
    extractor = _suitable_extractor(screening, recipe)
    screening.drop(screening.unsuited(extractor))
    windowing = screening.shortened(recipe.windowing) if recipe.may_shorten else recipe.windowing
    screening.drop_too_short(windowing)
    survey = screening.survey(windowing)
    try:
        check_extractor(extractor, survey.windows)
    except BearingLabError as error:
        if recipe.fallback is None or extractor is recipe.fallback:
            raise
        screening.notices.insert(0, f"Using features=spectrum. {error}")
        extractor = recipe.fallback
    features = feature_table(
        survey, extractor, workers=recipe.workers, cache_folder=recipe.cache_folder
    )
    by_name = {each.info.name: each for each in screening.kept}
    used = [by_name[info.name] for info in survey.windows.recordings]
    entries, digests = [each.entry for each in used], [each.digest for each in used]
    return Collection(entries, digests, survey.windows, features, extractor, screening.notices)


def _suitable_extractor(screening: Screening, recipe: Recipe) -> Extractor:
    problems = screening.unsuited(recipe.extractor)
    if recipe.fallback is None or not problems:
        return recipe.extractor
    infos = [each.info for each in screening.kept if each.digest in problems]
    if lacking := [info.name for info in infos if not (info.shaft_rpm and info.orders)]:
        others = f" and {len(lacking) - 1} more" if lacking[1:] else ""
        reason = (
            f"The shaft speed or the bearing is unknown for {lacking[0]}{others}. Give --rpm and "
            "--bearing for marked fault harmonics and for features that suit other machines too."
        )
    elif len(problems) > len(screening.kept) / 2:
        reason = next(iter(problems.values()))
    else:
        return recipe.extractor
    screening.notices.insert(0, f"Using features=spectrum. {reason}")
    return recipe.fallback
