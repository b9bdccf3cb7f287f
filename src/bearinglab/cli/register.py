"""`bearinglab register`."""

import argparse

from bearinglab.domain.errors import BearingLabError


def register(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "bearinglab register", description="Add a run's model to MLflow's model registry."
    )
    parser.add_argument("run_id")
    parser.add_argument("name", help="each use of a name adds a version")
    options = parser.parse_args(arguments)
    if not options.name.strip(" .") or set(options.name) & set("/:"):
        raise BearingLabError(
            f"{options.name!r} cannot name a model. Choose a word without / or :, such as pumps."
        )
    from bearinglab.tracking import registry

    print(registry.register(options.run_id, options.name))
