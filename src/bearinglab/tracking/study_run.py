"""The one parent run of a study, which all its workers and all later commands share."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from bearinglab.support.process import this_process
from bearinglab.tracking.names import MAX_NAME_CHARACTERS, mlflow_name, mlflow_text
from bearinglab.tracking.run import PARENT_TAG, TrackedRun
from bearinglab.tracking.search import runs_with
from bearinglab.tracking.store import Store

TRIAL_NAME = re.compile(r"trial (\d+)( \(\w+\))?")


class StudyRun(TrackedRun):
    """Only one worker at a time may `start` or `conclude`.

    Parameters
    ----------
    study_id : tells the study from any other of the same name.
    older_trials_since_ms : when the study began, if it has trials that do not carry `study_id`.
    """

    def __init__(self, store: Store, study_id: str, older_trials_since_ms: int | None) -> None:
        super().__init__(store)
        self.study_id, self._older_trials_since_ms = study_id, older_trials_since_ms
        self._params: dict[str, object] = {}
        self._is_concluded = False

    def start(self, name: str, tags: Mapping[str, str]) -> None:
        """Join the study's run, or begin it."""
        self._send(self._take_over)
        if not self.id:
            super().start(name, {**tags, "study_id": self.study_id})
        if (since_ms := self._older_trials_since_ms) is not None:
            self._send(lambda: self._adopt_older(tags["study"], since_ms))

    def log_params(self, params: Mapping[str, object]) -> None:
        """Those that the run has already stay as they are."""
        self._params |= params

        def log_missing() -> None:
            present = self.store.client.get_run(self.id).data.params
            missing = {k: v for k, v in params.items() if mlflow_name(k) not in present}
            TrackedRun.log_params(self, missing)

        self._send(log_missing)

    @contextmanager
    def trial(self, number: int, description: str, tags: Mapping[str, str]) -> Iterator[TrialRun]:
        """A nested run."""
        child = TrialRun(self.store)
        child.lost = self.lost
        family = {"study_id": self.study_id, PARENT_TAG: self.id, "trial": str(number)}
        child.start(f"trial {number} {description}", {**tags, **family})
        with child.ending():
            yield child
        self.lost = child.lost

    def conclude(self, chosen: int, params: Mapping[str, object]) -> None:
        """Mark the chosen trial and show its settings. This worker will then end the run."""
        self._is_concluded = True
        self._send(self._take_over)
        self._send(lambda: self._make_room_for(params))
        self.log_params(self._params | dict(params))
        self._send(lambda: self._mark_chosen(chosen))

    def _finish(self) -> None:
        if self._is_concluded:  # or else another worker is still at it
            super()._finish()

    def _take_over(self) -> None:
        client = self.store.client
        if parents := [run for run in self._family() if PARENT_TAG not in run.data.tags]:
            self.id = parents[0].info.run_id
            client.set_tag(self.id, "process", this_process())
            client.update_run(self.id, status="RUNNING")
            if "failure" in parents[0].data.tags:
                client.delete_tag(self.id, "failure")

    def _make_room_for(self, params: Mapping[str, object]) -> None:
        """MLflow cannot change a param, so a new choice needs a new run in place of the old."""
        client = self.store.client
        old = client.get_run(self.id)
        wanted = {mlflow_name(key): mlflow_text(value) for key, value in params.items()}
        if any(old.data.params.get(key, value) != value for key, value in wanted.items()):
            new = client.create_run(
                self.store.experiment_id, old.info.start_time + 1, old.data.tags
            )
            self.id = new.info.run_id
            client.log_inputs(self.id, old.inputs.dataset_inputs)
            self._adopt(self._trials())
            client.delete_run(old.info.run_id)

    def _adopt_older(self, study: str, since_ms: int) -> None:
        """Release 0.1.0 made a parent for each command. Those stay, with their results."""
        client = self.store.client
        older = [
            run
            for run in runs_with(self.store, "study", "%")
            if run.data.tags["study"] == study
            and run.info.start_time >= since_ms
            and {PARENT_TAG, "study_id"} & set(run.data.tags) == {PARENT_TAG}
        ]
        for trial in older:
            if found := TRIAL_NAME.match(trial.info.run_name):
                client.set_tag(trial.info.run_id, "trial", found[1])
            if trial.data.tags.get("pruned") == "True":
                _rename(client, trial, "pruned")
        self._adopt(older)

    def _adopt(self, trials: list[Any]) -> None:
        for trial in trials:
            for tag, value in {"study_id": self.study_id, PARENT_TAG: self.id}.items():
                self.store.client.set_tag(trial.info.run_id, tag, value)

    def _mark_chosen(self, chosen: int) -> None:
        client = self.store.client
        client.set_tag(self.id, "chosen_trial", chosen)
        for trial in self._trials():
            is_chosen = trial.data.tags.get("trial") == str(chosen)
            if is_chosen != (trial.data.tags.get("chosen") == "True"):
                client.set_tag(trial.info.run_id, "chosen", is_chosen)
                _rename(client, trial, "chosen" if is_chosen else "")

    def _family(self) -> list[Any]:
        return runs_with(self.store, "study_id", self.study_id)

    def _trials(self) -> list[Any]:
        return [run for run in self._family() if PARENT_TAG in run.data.tags]


class TrialRun(TrackedRun):
    def mark_pruned(self, is_pruned: bool) -> None:
        """As a tag and, if it is, in the run's name."""
        self.log_tag("pruned", str(is_pruned))
        client = self.store.client
        if is_pruned:
            self._send(lambda: _rename(client, client.get_run(self.id), "pruned"))


def _rename(client: Any, trial: Any, mark: str) -> None:
    """A name that the user has changed stays."""
    if found := TRIAL_NAME.match(name := trial.info.run_name):
        start = f"trial {found[1]} ({mark})" if mark else f"trial {found[1]}"
        client.update_run(
            trial.info.run_id, name=(start + name[found.end() :])[:MAX_NAME_CHARACTERS]
        )
