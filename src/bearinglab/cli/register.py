"""`bearinglab register`."""

import argparse

from bearinglab.support.progress import working


def register(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "bearinglab register", description="Add a run's model to MLflow's model registry."
    )
    parser.add_argument("run_id")
    parser.add_argument("name", help="each use of a name adds a version")
    options = parser.parse_args(arguments)
    with working("Registering"):
        from bearinglab.tracking import registry

        uri = registry.register(options.run_id, options.name)
    print(uri)
