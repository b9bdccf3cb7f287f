"""What a sweep varies, and how it and its jobs stop."""

from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from itertools import product

from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser

from bearinglab.config.config_errors import CONFIG_ERRORS
from bearinglab.support.environment import temporary_variables
from bearinglab.support.errors import BearingLabError
from bearinglab.support.garbage import collect_garbage_rarely
from bearinglab.support.interrupts import stop_on_signals
from bearinglab.support.process import tie_workers_to_this_process
from bearinglab.support.progress import working


def varied_keys(overrides: list[str]) -> list[str]:
    """The keys that these overrides give several values."""
    parsed = OverridesParser.create().parse_overrides(overrides)
    return [
        text.split("=")[0]
        for text, each in zip(overrides, parsed, strict=True)
        if each.is_sweep_override()
    ]


def first_bad_job(overrides: list[str], compose: Callable[[list[str]], object]) -> str | None:
    """The swept values of the first job that cannot be composed, which Hydra does not name."""
    with suppress(*CONFIG_ERRORS):
        varied = varied_keys(overrides)
        for job in product(*map(_alternatives, overrides)):
            try:
                compose(list(job))
            except CONFIG_ERRORS:
                return " ".join(each for each in job if each.split("=")[0] in varied)
    return None


def _alternatives(override: str) -> list[str]:
    parsed = OverridesParser.create().parse_override(override)
    if not parsed.is_sweep_override():
        return [override]
    return [f"{parsed.get_key_element()}={value}" for value in parsed.sweep_string_iterator()]


@contextmanager
def sweeping() -> Iterator[None]:
    """Around a sweep. When it is cut short, joblib kills the workers before they end their runs."""
    tie_workers_to_this_process()
    try:
        with working("Sweeping"):
            yield
    except KeyboardInterrupt:
        _end_abandoned_runs()
        raise
    except BrokenExecutor as error:
        _end_abandoned_runs()
        raise BearingLabError(
            "A worker process was killed, perhaps for lack of memory. "
            "Run the command again with skip_finished=true to go on."
        ) from error


def _end_abandoned_runs() -> None:
    from bearinglab.tracking.store import TrackingError, database_path, open_store

    database = database_path()
    if database is None or database.exists():
        with suppress(TrackingError):
            open_store()  # which ends the runs of dead processes


@contextmanager
def sweep_job() -> Iterator[None]:
    """Around one job of a sweep, in whichever process the launcher runs it."""
    collect_garbage_rarely()
    # submitit ignores SIGTERM, and joblib's workers die of it without ending their runs.
    stop_on_signals()
    try:
        # Parallel jobs would draw over each other's bars.
        with temporary_variables({"BEARINGLAB_QUIET": "1"}):
            yield
    except KeyboardInterrupt:
        if "submitit" not in HydraConfig.get().launcher["_target_"]:
            raise
        # submitit passes only an Exception on to the command that waits for the job.
        raise BearingLabError(
            f"Job {HydraConfig.get().job.num} was stopped. Run the command again to go on; "
            "for a sweep, add skip_finished=true."
        ) from None
