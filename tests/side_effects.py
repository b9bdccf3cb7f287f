"""Run by test_side_effects.py in a new interpreter. Prints what each step changed, as JSON."""

import contextlib
import json
import logging
import os
import pkgutil
import sys
import warnings
from importlib import import_module
from pathlib import Path

# These set filters, variables or loggers of their own on import, whoever imports them.
LIBRARIES = ("scipy.signal", "sklearn", "joblib", "requests", "optuna", "sqlalchemy", "nptdms")
found = {"changes": {}, "network": [], "telemetry": []}


def refuse_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        found["network"].append(repr(arguments))
        raise OSError("no network in this test")


def settings():
    loggers = [logging.root, *logging.root.manager.loggerDict.values()]
    return {
        *(f"{name}={value}" for name, value in os.environ.items()),
        *map(str, warnings.filters),
        *(
            f"{logger} {logger.handlers} {logger.propagate} {logger.disabled}"
            for logger in loggers
            if is_set_up(logger)
        ),
    }


def is_set_up(logger):
    # A migration script of MLflow's sets the level of a logger that only it uses.
    if not isinstance(logger, logging.Logger) or logger.name.endswith("_py"):
        return False
    handlers = [each for each in logger.handlers if not isinstance(each, logging.NullHandler)]
    return logger.level or handlers or logger.disabled or not logger.propagate


@contextlib.contextmanager
def step(name):
    before = settings()
    yield
    found["changes"][name] = sorted(before ^ settings())


@contextlib.contextmanager
def telemetry_switched_on():
    """As in a process that imported MLflow before bearinglab."""
    from mlflow import telemetry

    telemetry.set_telemetry_client()
    telemetry.get_telemetry_client().add_record = lambda record: found["telemetry"].append(
        record.event_name
    )
    yield
    assert telemetry.get_telemetry_client() is None


def main(overrides):
    sys.addaudithook(refuse_network)
    with step("import bearinglab"):
        import bearinglab
    for name in LIBRARIES:
        import_module(name)
    with step("import every module"):
        for module in pkgutil.walk_packages(bearinglab.__path__, "bearinglab."):
            if module.name != "bearinglab.__main__":
                import_module(module.name)
    assert "mlflow" not in sys.modules
    with step("run, which imports MLflow"):
        bearinglab.run(*overrides, track=True)

    import mlflow

    assert mlflow.telemetry.get_telemetry_client() is None
    with telemetry_switched_on(), step("tune"):
        bearinglab.tune(*overrides, "search.trials=1", track=True)
    (description,) = Path("mlruns", "models").glob("*/artifacts/MLmodel")
    with telemetry_switched_on(), step("load a model through MLflow"):
        mlflow.pyfunc.load_model(str(description.parent))
    print(json.dumps(found))


if __name__ == "__main__":
    main(sys.argv[1:])
