"""Users' own classes, kept in their working folder."""

import sys
from pathlib import Path


def allow_own_modules() -> None:
    """The folder comes last, so that it shadows nothing."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
