"""What stands in for an MLflow run when there is none."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from bearinglab.tracking.aside import RunAside
from bearinglab.tracking.run import TrackedRun


class UntrackedRun:
    """Has the methods of `TrackedRun` and of a study's runs, and keeps only the latest metrics."""

    def __init__(self) -> None:
        self.id = uuid.uuid4().hex  # tells namesakes apart in a comparison
        self.latest: dict[str, float] = {}

    def log_steps(self, steps: Mapping[int, Mapping[str, float]]) -> None:
        for metrics in steps.values():
            self.latest.update(metrics)

    @contextmanager
    def trial(
        self, number: int, description: str, tags: Mapping[str, str]
    ) -> Iterator[UntrackedRun]:
        yield UntrackedRun()

    def mark_pruned(self, is_pruned: bool) -> None:
        pass

    def conclude(self, chosen: int, params: Mapping[str, object]) -> None:
        pass

    def log_params(self, params: Mapping[str, object]) -> None:
        pass

    def log_tag(self, name: str, value: str) -> None:
        pass

    def log_file(self, path: Path) -> None:
        pass

    def log_model(self, folder: Path) -> None:
        pass


Run = TrackedRun | RunAside | UntrackedRun
