"""Several datasets as one, for testing across machines."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from bearinglab.domain.recording import Dataset, Recording


@dataclass
class Combined:
    parts: Mapping[str, Dataset]

    def recordings(self) -> Iterator[Recording]:
        for part, dataset in self.parts.items():
            for recording in dataset.recordings():
                # Two datasets may well both call a bearing "1".
                yield replace(
                    recording,
                    name=f"{part}/{recording.name}",
                    bearing=recording.bearing and f"{part}/{recording.bearing}",
                    take=recording.take and f"{part}/{recording.take}",
                    tags={**recording.tags, "dataset": part},
                )
