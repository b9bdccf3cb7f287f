"""Reading a command line that is meant for Hydra."""

from argparse import ArgumentParser
from dataclasses import dataclass
from pathlib import Path

from bearinglab.support.errors import BearingLabError
from bearinglab.support.urls import refuse_password


@dataclass(frozen=True)
class CommandLine:
    """What must be known before Hydra starts. Hydra itself acts on the flags."""

    overrides: list[str]
    flags: list[str]
    config_path: Path | None
    config_dir: Path | None
    is_sweep: bool
    """Whether it starts several jobs, rather than one job or none."""


def read_command_line(program: str, arguments: list[str]) -> CommandLine:
    """Tell overrides from flags, in whatever order they come."""
    for argument in arguments:  # before anything can print or save them
        refuse_password("The command line", argument)
    options = _parser(program).parse_intermixed_args(arguments)
    if len(options.config_dir) > 1:
        raise BearingLabError("Hydra reads only one --config-dir. Put the configs in one folder.")
    only_prints = options.help or options.hydra_help or options.cfg or options.info
    return CommandLine(
        overrides=options.overrides,
        flags=[argument for argument in arguments if argument not in options.overrides],
        config_path=Path(options.config_path).absolute() if options.config_path else None,
        config_dir=Path(options.config_dir[0]).absolute() if options.config_dir else None,
        is_sweep=options.multirun and not only_prints,
    )


def _parser(program: str) -> ArgumentParser:
    """The flags that --hydra-help lists."""
    parser = ArgumentParser(program, add_help=False)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--help", "-h", action="store_true")
    parser.add_argument("--hydra-help", action="store_true")
    parser.add_argument("--version", action="store_true")
    parser.add_argument("--run", "-r", action="store_true")
    parser.add_argument("--multirun", "-m", action="store_true")
    parser.add_argument("--resolve", action="store_true")
    parser.add_argument("--shell-completion", "-sc", action="store_true")
    parser.add_argument("--cfg", "-c")
    parser.add_argument("--info", "-i", nargs="?", const="all")
    parser.add_argument("--package", "-p")
    parser.add_argument("--config-name", "-cn")
    parser.add_argument("--config-path", "-cp")
    parser.add_argument("--config-dir", "-cd", action="append", default=[])
    parser.add_argument("--experimental-rerun")
    return parser
