"""One MLflow run, from start to an honest final status."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Self

from bearinglab.support.process import this_process
from bearinglab.tracking.names import MAX_NAME_CHARACTERS, mlflow_name, mlflow_text
from bearinglab.tracking.store import Store, TrackingError, store_errors

MAX_METRICS = 40  # the UI draws a chart for each
PARENT_TAG = "mlflow.parentRunId"


class TrackedRun:
    """If the store fails midway, logging stops but the work goes on; `lost` says why."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.id = ""
        self.latest: dict[str, float] = {}
        """The last value logged under each name, as the caller spelled it."""
        self.lost: TrackingError | None = None
        self.shows: Callable[[str], bool] = lambda name: True
        """Which metrics go to MLflow, until there are `MAX_METRICS`. `latest` has them all."""
        self._shown: set[str] = set()

    def start(self, name: str, tags: Mapping[str, str]) -> None:
        def create() -> None:
            owned = {**tags, "process": this_process()}
            fitted = {mlflow_name(key): mlflow_text(value) for key, value in owned.items()}
            title = mlflow_text(name, MAX_NAME_CHARACTERS)
            run = self.store.client.create_run(self.store.experiment_id, None, fitted, title)
            self.id = run.info.run_id

        self._send(create)

    @contextmanager
    def running(self, name: str, tags: Mapping[str, str]) -> Iterator[Self]:
        """The run reads FINISHED only if the block ends well and everything was logged."""
        self.start(name, tags)
        if self.lost:
            raise self.lost
        with self.ending():
            yield self
        if self.lost:
            raise self.lost

    @contextmanager
    def ending(self) -> Iterator[None]:
        """End the run with the status that the block earns."""
        try:
            yield
        except BaseException as error:
            self._end_badly(error)
            raise
        self._finish()
        if self.lost:
            self._end_badly(self.lost)

    def log_params(self, params: Mapping[str, object]) -> None:
        from mlflow.entities import Param

        batch = [Param(mlflow_name(name), mlflow_text(value)) for name, value in params.items()]
        self._send(lambda: self.store.client.log_batch(self.id, params=batch))

    def log_tag(self, name: str, value: str) -> None:
        self._send(
            lambda: self.store.client.set_tag(self.id, mlflow_name(name), mlflow_text(value))
        )

    def log_steps(self, steps: Mapping[int, Mapping[str, float]]) -> None:
        """Log metrics for several steps in one batch."""
        from mlflow.entities import Metric

        now_ms = int(time.time() * 1000)
        batch = []
        for step, metrics in steps.items():
            self.latest.update(metrics)
            batch += [
                Metric(mlflow_name(name), value, now_ms, step)
                for name, value in metrics.items()
                if self._admits(name)
            ]
        self._send(lambda: self.store.client.log_batch(self.id, metrics=batch))

    def log_dataset(self, name: str, digest: str) -> None:
        from mlflow.entities import Dataset, DatasetInput
        from mlflow.exceptions import MlflowException

        title = mlflow_text(name, MAX_NAME_CHARACTERS)
        inputs = [DatasetInput(Dataset(title, digest[:32], "code", "{}"))]

        def link() -> None:
            try:
                self.store.client.log_inputs(self.id, inputs)
            except MlflowException as error:
                if error.error_code != "BAD_REQUEST":
                    raise
                # Jobs that start together each insert the dataset; the losers now find it there.
                self.store.client.log_inputs(self.id, inputs)

        self._send(link)

    def log_file(self, path: Path) -> None:
        self._send(lambda: self.store.client.log_artifact(self.id, str(path)))

    def log_model(self, folder: Path, needs: list[str] | None = None) -> None:
        """`needs` are the model's requirements, if they are known already."""
        from bearinglab.tracking.logged_model import log_model
        from bearinglab.tracking.requirements import requirements

        self._send(lambda: log_model(self.store, self.id, folder, needs or requirements(folder)))

    def _finish(self) -> None:
        self._send(lambda: self.store.client.set_terminated(self.id, "FINISHED"))

    def _admits(self, metric: str) -> bool:
        if len(self._shown) < MAX_METRICS and self.shows(metric):
            self._shown.add(metric)
        return metric in self._shown

    def _end_badly(self, error: BaseException) -> None:
        if not self.id:
            return
        # If this fails too, `close_abandoned_runs` ends the run later.
        with suppress(TrackingError), store_errors():
            status = "FAILED" if isinstance(error, Exception) else "KILLED"
            self.store.client.set_terminated(self.id, status)
            reason = mlflow_text(str(error) or repr(error))
            self.store.client.set_tag(self.id, "failure", reason)

    def _send(self, call: Callable[[], object]) -> None:
        if self.lost is None:
            try:
                with store_errors():
                    call()
            except TrackingError as error:
                self.lost = error


def tracked_run(
    store: Store, name: str, tags: Mapping[str, str]
) -> AbstractContextManager[TrackedRun]:
    """A new run, for the length of a `with` block."""
    return TrackedRun(store).running(name, tags)
