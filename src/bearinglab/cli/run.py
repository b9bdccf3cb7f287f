"""`bearinglab run`, `multirun` and `features`."""

import traceback
from typing import Any

from bearinglab.config.hydra_app import launch
from bearinglab.config.invocation import Invocation
from bearinglab.domain.errors import BearingLabError
from bearinglab.support.progress import print_over_clock, working
from bearinglab.tracking.aside import run_aside


def run(arguments: list[str]) -> None:
    if sweep := launch("run", _run_job, "config", arguments):
        print(f"To rank these runs: bearinglab compare --sweep {sweep}")


def multirun(arguments: list[str]) -> None:
    run(["--multirun", *arguments])


def features(arguments: list[str]) -> None:
    launch("features", _extract_features, "config", arguments)


def _run_job(config: Any) -> None:
    call = Invocation.of_job(config)
    if call.sweep:
        _run_sweep_job(call)
        return
    with run_aside() as aside, working("Running"):
        from bearinglab.api.invoking import run_invocation

        result = run_invocation(call, track=True, aside=aside)
    print(result)


def _run_sweep_job(call: Invocation) -> None:
    from bearinglab.api.invoking import run_invocation

    try:
        result = run_invocation(call, track=True)
    except Exception as error:
        reason = error if isinstance(error, BearingLabError | OSError) else traceback.format_exc()
        print_over_clock(f"{call.run_name}: FAILED. {reason}")
        # Hydra lets the other jobs finish before it raises this.
        raise BearingLabError(
            f"At least one job failed: {call.run_name}. {error}\n"
            f"To rank the others: bearinglab compare --sweep {call.sweep}"
        ) from error
    print_over_clock(result.report)


def _extract_features(config: Any) -> None:
    with working("Extracting"):
        from bearinglab.api.invoking import extract_features

        shapes = extract_features(Invocation.of_job(config))
    for name, rows, columns in shapes:
        print(f"{name}: {rows} windows, {columns} features")
