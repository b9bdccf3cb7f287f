"""The `bearinglab` command."""

import argparse
import os
import sys
from importlib import import_module

from bearinglab.cli.terminal import plain_output
from bearinglab.domain.errors import BearingLabError
from bearinglab.support.garbage import collect_garbage_rarely
from bearinglab.support.interrupts import interrupts_unmasked, stop_on_signals
from bearinglab.support.text import printable

NAME_CONTEXT = 80  # characters shown around one that cannot be encoded
# Each command is a function that takes the remaining arguments.
COMMANDS = {
    "example": ("example:example", "write a small simulated plant to try the commands on"),
    "diagnose": ("diagnose:diagnose", "say which fault each recording shows"),
    "trend": ("trend:trend", "watch each point over time: how bad, since when, how fast"),
    "label": ("label:label", "label recordings on a local page, the most useful first"),
    "manifest": ("manifest:manifest", "draft or check the table that describes your recordings"),
    "run": ("run:run", "run one experiment; takes Hydra overrides"),
    "multirun": ("run:multirun", "run every combination of comma-separated overrides"),
    "tune": ("tune:tune", "search forest size or other settings with Optuna"),
    "compare": ("compare:compare", "compare a sweep or chosen runs in one table"),
    "score": ("score:score", "score verdicts against labels, per rig and per disturbance"),
    "features": ("run:features", "extract an experiment's features into the cache"),
    "fetch": ("fetch:fetch", "fill data/ with the CWRU records that data.dvc pins"),
    "pipeline": ("pipeline:pipeline", "write the settings and scores that DVC shows"),
    "register": ("register:register", "add a run's model to MLflow's registry"),
    "ui": ("ui:ui", "open the MLflow UI on this folder's runs"),
}


def main() -> None:
    listing = "\n".join(f"  {name:<10}{summary}" for name, (_, summary) in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="bearinglab",
        description="Diagnose rolling-bearing faults from vibration with few labels.",
        epilog=f"commands:\n{listing}\n\nEach command has its own --help.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="one of those below")
    command = parser.parse_args(sys.argv[1:2] or ["--help"]).command
    module, function = COMMANDS[command][0].split(":")
    collect_garbage_rarely()
    stop_on_signals()
    try:
        with interrupts_unmasked(), plain_output():
            getattr(import_module(f"bearinglab.cli.{module}"), function)(sys.argv[2:])
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python flushes once more at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except BearingLabError as error:
        sys.exit(printable(f"Error: {error}"))
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        remedy = "Check the path, its permissions and the free disk space."
        sys.exit(printable(f"Error: {cause}. {remedy}"))
    except UnicodeEncodeError as error:  # from a library that takes no other names than UTF-8
        name = error.object[max(0, error.start - NAME_CONTEXT) : error.end + NAME_CONTEXT]
        remedy = "Rename the file or folder, and use a UTF-8 locale."
        sys.exit(printable(f"Error: {name} cannot be written as {error.encoding}. {remedy}"))
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        sys.exit(130)
