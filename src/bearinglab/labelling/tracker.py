"""Logging a session to MLflow from a thread of its own, so that no answer waits for it."""

import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from bearinglab.labelling.export import Exported
from bearinglab.labelling.session import Iteration, Session
from bearinglab.support.storage import digest_of
from bearinglab.tracking.run import TrackedRun, tracked_run
from bearinglab.tracking.store import TrackingError, open_store

DELAY_S = 0.2  # MLflow holds the interpreter, so the next recording's plots go first


class Tracker:
    def __init__(self, run: TrackedRun | None, failure: TrackingError | None = None) -> None:
        self.run = run
        self._failure = failure
        self._thread = ThreadPoolExecutor(1)

    @property
    def notices(self) -> list[str]:
        failure = self.run.lost if self.run else self._failure
        return [f"{failure} The labels are saved all the same."] if failure else []

    def log_iteration(self, iteration: Iteration) -> None:
        if self.run:
            self._thread.submit(self._log, self.run, iteration, time.monotonic() + DELAY_S)

    def log_export(self, exported: Exported) -> None:
        """Waits, since the next export replaces these files."""
        self.flush()
        if self.run:
            for path in filter(None, (exported.manifest, exported.predictions)):
                self.run.log_file(path)
            if exported.model:
                self.run.log_model(exported.model)

    def flush(self) -> None:
        self._thread.submit(lambda: None).result()

    @staticmethod
    def _log(run: TrackedRun, iteration: Iteration, not_before: float) -> None:
        time.sleep(max(0, not_before - time.monotonic()))
        run.log_steps({iteration.labels: iteration.metrics})


@contextmanager
def tracked_session(
    session: Session, name: str, params: Mapping[str, object], tags: Mapping[str, str]
) -> Iterator[Tracker]:
    """The label log is the record that counts, so a failing store earns only a notice."""
    try:
        with ExitStack() as stack:
            try:
                run = stack.enter_context(tracked_run(open_store(), name, tags))
                run.log_params(params)
                run.log_dataset("files", digest_of(sorted(session.collection.digests)))
                tracker = Tracker(run)
            except TrackingError as error:
                tracker = Tracker(None, error)
            stack.callback(tracker.flush)
            session.on_iteration = tracker.log_iteration
            tracker.log_iteration(session.iteration())
            yield tracker
    except TrackingError:
        pass  # `tracker.notices` has it
