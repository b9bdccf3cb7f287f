"""`bearinglab tune`."""

from typing import Any

from bearinglab.config.hydra_app import launch
from bearinglab.config.invocation import Invocation
from bearinglab.support.progress import print_over_clock, working


def tune(arguments: list[str]) -> None:
    launch("tune", _tune, "tune", arguments)


def _tune(config: Any) -> None:
    with working("Tuning"):
        from bearinglab.api.invoking import tune_invocation

        result = tune_invocation(Invocation.of_job(config), track=True)
    print_over_clock(result.report)
