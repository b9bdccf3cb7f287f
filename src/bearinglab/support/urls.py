"""The URLs of stores: their parts, and keeping their passwords out of records and messages."""

import re
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from bearinglab.support.errors import BearingLabError

PASSWORD = re.compile(r"://[^:/]*:.*@|://.*[?&]\w*password=", re.IGNORECASE | re.DOTALL)
SQLITE = re.compile(r"sqlite(?:\+pysqlite)?:///([^?]*)\??(.*)", re.DOTALL)


def sqlite_parts(url: str) -> tuple[Path, dict[str, str]] | None:
    """The absolute file that a SQLite URL names, and its query. None for any other text.

    >>> sqlite_parts("sqlite:////data/my%20runs.db?timeout=30")
    (PosixPath('/data/my runs.db'), {'timeout': '30'})
    """
    if not (match := SQLITE.fullmatch(url)):
        return None
    name, query = unquote(match[1]), dict(parse_qsl(match[2]))
    if match[2] and (misnamed := Path(unquote(f"{match[1]}?{match[2]}"))).exists():
        raise BearingLabError(
            f"Release 0.1.0 took the query for part of the name, and stored your work in "
            f"{misnamed}. Rename that file to {name}."
        )
    if query.pop("uri", "false").lower() in ("true", "1"):  # SQLite's own spelling, file:NAME
        name = unquote(urlsplit(name).path)
    if name in ("", ":memory:") or query.get("mode") == "memory":
        raise BearingLabError(f"{url} names no file, so nothing would be kept. Name a file.")
    return Path(name).absolute(), query


def refuse_password(name: str, text: str) -> None:
    if PASSWORD.search(text):
        raise BearingLabError(
            f"{name} holds a URL with a password, which would be saved with the run. Take it "
            "out of the URL, and put it in ~/.pgpass or the variable PGPASSWORD."
        )


def is_well_formed(url: str) -> bool:
    """Whether the port is a number, and any credentials end at one @ before the host."""
    try:
        parts = urlsplit(url)
        return parts.port != 0 and url.count("@") == ("@" in parts.netloc)
    except ValueError:
        return False


def without_credentials(text: str) -> str:
    """`text` without the user, password and query of any URL in it."""
    return re.sub(r"(://[^\s?]*)\?[^\s'\"]*", r"\1", re.sub(r"://.*@", "://", text))
