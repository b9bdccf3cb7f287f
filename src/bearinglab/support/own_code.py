"""Users' own classes, kept in their working folder."""

import ast
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


def allow_own_modules() -> None:
    """The folder comes last, so that it shadows nothing."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))


def source_files(module: str) -> set[Path]:
    """A loaded module's file and, for a user's, the files beside it that it draws on."""
    if not (file := getattr(sys.modules.get(module), "__file__", None)):
        return set()
    path = Path(file).resolve()
    found, pending = {path}, [path] if _is_own(path) else []
    root = path.parents[module.count(".") + (path.name == "__init__.py")]
    while pending:
        new = set(_imported_files(pending.pop(), root)) - found
        found |= new
        pending += new
    return found


def is_own_bug(error: BaseException) -> bool:
    """True if the error came up through a user's class, whose author needs the traceback."""
    frames = traceback.extract_tb(error.__traceback__)
    return any(_is_own(Path(frame.filename)) for frame in frames)


def _is_own(path: Path) -> bool:
    libraries = (PACKAGE, Path(sysconfig.get_path("stdlib")))
    is_installed = "site-packages" in path.parts or any(map(path.is_relative_to, libraries))
    return path.suffix == ".py" and path.is_file() and not is_installed


def _imported_files(path: Path, root: Path) -> Iterator[Path]:
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, prefix = getattr(node, "level", 0), getattr(node, "module", None) or ""
            for alias in node.names:
                place = path.parents[level - 1] if level else root
                for part in filter(None, f"{prefix}.{alias.name}".split(".")):
                    place /= part
                    yield from filter(_is_own, (place.with_suffix(".py"), place / "__init__.py"))
