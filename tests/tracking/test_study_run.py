"""One study is one parent run, whichever commands and workers add to it."""

from contextlib import contextmanager

import pytest
from helpers import all_runs

from bearinglab.tracking.run import PARENT_TAG, tracked_run
from bearinglab.tracking.study_run import StudyRun


@contextmanager
def worker(store, *trials, study_id="one", since_ms=None):
    with StudyRun(store, study_id, since_ms).running("tune", {"study": "mine"}) as run:
        run.log_params({"seed": 0})
        run.log_dataset("pumps", "abc")
        for number in trials:
            with run.trial(number, f"size={number}", {}) as trial:
                trial.mark_pruned(number == 2)
        yield run


def parent_and_trials():
    (parent,) = [run for run in all_runs() if PARENT_TAG not in run.data.tags]
    trials = [run for run in all_runs() if run.data.tags.get(PARENT_TAG) == parent.info.run_id]
    return parent, sorted(run.info.run_name for run in trials)


def test_workers_and_a_resumed_command_share_the_parent(store):
    with pytest.raises(KeyboardInterrupt), worker(store, 0) as first:
        raise KeyboardInterrupt
    with worker(store, 1) as last:
        with worker(store, 2):
            pass
        assert parent_and_trials()[0].info.status == "RUNNING"
        last.conclude(1, {"size": 1})
    parent, names = parent_and_trials()
    assert (parent.info.run_id, parent.info.status) == (first.id, "FINISHED")
    assert "failure" not in parent.data.tags
    assert names == ["trial 0 size=0", "trial 1 (chosen) size=1", "trial 2 (pruned) size=2"]


def test_a_new_choice_replaces_the_old_one_and_keeps_the_users_notes(store):
    with worker(store, 0) as run:
        run.conclude(0, {"size": 0})
    store.client.set_tag(run.id, "note", "mine")
    with worker(store, 1) as run:
        run.conclude(1, {"size": 1})
    parent, names = parent_and_trials()
    assert names == ["trial 0 size=0", "trial 1 (chosen) size=1"]
    assert parent.data.params == {"seed": "0", "size": "1"} and parent.data.tags["note"] == "mine"
    assert (parent.info.run_id, parent.info.run_name) == (run.id, "tune")
    assert parent.inputs.dataset_inputs[0].dataset.name == "pumps"
    assert [run.data.tags.get("chosen") for run in all_runs()].count("True") == 1


def test_a_namesake_is_another_study(store):
    with worker(store, 0) as first, worker(store, 0, study_id="other") as second:
        assert first.id != second.id


def test_the_trials_of_a_released_study_join_the_parent(store):
    with (
        tracked_run(store, "tune", {"study": "mine"}) as old,
        tracked_run(store, "trial 0 size=0", {"study": "mine", PARENT_TAG: old.id}),
    ):
        pass
    with worker(store, 1, since_ms=0) as run:
        run.conclude(0, {"size": 0})
    names = [each.info.run_name for each in all_runs() if each.data.tags.get(PARENT_TAG) == run.id]
    assert names == ["trial 0 (chosen) size=0", "trial 1 size=1"]
