"""Lets Hydra 1.3 read a command line on Python 3.14. Hydra 1.4 will not need it."""

from argparse import Action, ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def help_made_text() -> Iterator[None]:
    """Hydra gives argparse an object as one flag's help, and argparse takes only text."""
    add_argument = ArgumentParser.add_argument

    def add_with_text(parser: ArgumentParser, *names: str, **options: Any) -> Action:
        if options.get("help") is not None:
            options["help"] = str(options["help"])
        return add_argument(parser, *names, **options)

    ArgumentParser.add_argument = add_with_text  # type: ignore[method-assign, assignment]
    try:
        yield
    finally:
        ArgumentParser.add_argument = add_argument  # type: ignore[method-assign]
