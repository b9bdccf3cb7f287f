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
from bearinglab.labelling.channels import (
    Candidate,
    ChannelSurvey,
    changed_error,
    item_info,
    items_of,
    read_item,
)
from bearinglab.labelling.inspection import identity
from bearinglab.labelling.screening import Screening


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
    """`entries`, `digests` and `windows.recordings` have one item per recording.

    A recording's windows are those of all its channels.
    """

    entries: list[Entry]
    digests: list[str]
    windows: Windows
    features: np.ndarray
    extractor: Extractor
    notices: list[str]
    """What was left out or adapted, and why."""
    by_channel: Windows
    """The same windows, with each channel as a recording."""
    channels: list[list[Candidate]]
    """Each recording's."""

    @cached_property
    def position(self) -> dict[str, int]:
        return {digest: position for position, digest in enumerate(self.digests)}

    @cached_property
    def bounds(self) -> np.ndarray:
        """Recording i has the windows from `bounds[i]` up to `bounds[i + 1]`."""
        return np.searchsorted(self.windows.recording, np.arange(len(self.entries) + 1))

    def read(self, position: int) -> Recording:
        """With all of its channels that are in use."""
        channels = self.channels[position]
        recording = read_item(channels)
        if list(map(identity, recording.each_channel())) != [each.digest for each in channels]:
            raise changed_error(recording.name)
        return recording


def collect(entries: list[Entry], recipe: Recipe, answered: Container[str] = ()) -> Collection:
    """`answered` holds the digests that the log knows; of two copies, that one stays."""
    screening = Screening(entries, answered)
    if recipe.windowing.rate_hz == "lowest":
        screening.drop_too_slow()
    if recipe.extractor.uses_speed:
        screening.measure_missing_speeds()
    extractor = _suitable_extractor(screening, recipe)
    screening.drop(screening.unsuited(extractor))
    windowing = screening.shortened(recipe.windowing) if recipe.may_shorten else recipe.windowing
    screening.drop_too_short(windowing)
    survey = ChannelSurvey(screening, windowing, screening.kept)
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
    items = items_of(screening.kept)
    return Collection(
        entries=[item[0].whole for item in items],
        digests=[item[0].identity for item in items],
        windows=_by_item(survey.windows, items),
        features=features,
        extractor=extractor,
        notices=screening.notices,
        by_channel=survey.windows,
        channels=items,
    )


def _by_item(by_channel: Windows, items: list[list[Candidate]]) -> Windows:
    sizes = [len(item) for item in items]
    firsts = np.cumsum([0, *sizes[:-1]])
    return Windows(
        recordings=list(map(item_info, items)),
        rates_hz=by_channel.rates_hz[firsts],
        lengths=by_channel.lengths[firsts],
        recording=np.repeat(np.arange(len(items)), sizes)[by_channel.recording],
        start=by_channel.start,
    )


def _suitable_extractor(screening: Screening, recipe: Recipe) -> Extractor:
    problems = screening.unsuited(recipe.extractor)
    if recipe.fallback is None or not problems:
        return recipe.extractor
    infos = [each.info for each in screening.kept if each.digest in problems]
    gain = "for marked fault harmonics and for features that suit other machines too."
    if lacking := [info.name for info in infos if not info.orders]:
        others = f" and {len(lacking) - 1} more" if lacking[1:] else ""
        reason = (
            f"The shaft speed or the bearing is unknown for {lacking[0]}{others}. Give --rpm and "
            f"--bearing {gain}"
        )
    elif lacking := [info.name for info in infos if not info.shaft_rpm]:
        reason = f"The shaft speed cannot be measured in {lacking[0]}. Give --rpm {gain}"
    elif len(problems) > len(screening.kept) / 2:
        reason = next(iter(problems.values()))
    else:
        return recipe.extractor
    screening.notices.insert(0, f"Using features=spectrum. {reason}")
    return recipe.fallback
