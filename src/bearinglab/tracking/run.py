"""One MLflow run, from start to an honest final status."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from bearinglab.tracking.store import Store

MAX_PARAM_CHARACTERS = 6000


class TrackedRun:
    def __init__(self, store: Store, run_id: str) -> None:
        self.store = store
        self.id = run_id
        self.latest: dict[str, float] = {}
        """The last value logged under each name."""

    def log_params(self, params: Mapping[str, object]) -> None:
        from mlflow.entities import Param

        batch = [Param(name, str(value)[:MAX_PARAM_CHARACTERS]) for name, value in params.items()]
        self.store.client.log_batch(self.id, params=batch)

    def log_steps(self, steps: Mapping[int, Mapping[str, float]]) -> None:
        """Log metrics for several steps in one batch."""
        from mlflow.entities import Metric

        now_ms = int(time.time() * 1000)
        batch = []
        for step, metrics in steps.items():
            self.latest.update(metrics)
            batch += [Metric(name, value, now_ms, step) for name, value in metrics.items()]
        self.store.client.log_batch(self.id, metrics=batch)

    def log_file(self, path: Path) -> None:
        self.store.client.log_artifact(self.id, str(path))

    def log_model(self, folder: Path) -> None:
        from bearinglab.tracking.pyfunc import log_model

        log_model(self.store, self.id, folder)


@contextmanager
def tracked_run(store: Store, name: str, tags: Mapping[str, str]) -> Iterator[TrackedRun]:
    client = store.client
    run_id = client.create_run(store.experiment_id, tags=dict(tags), run_name=name).info.run_id
    try:
        yield TrackedRun(store, run_id)
    except BaseException as error:
        client.set_tag(run_id, "failure", (str(error) or type(error).__name__)[:5000])
        client.set_terminated(run_id, "FAILED" if isinstance(error, Exception) else "KILLED")
        raise
    client.set_terminated(run_id, "FINISHED")
