"""Keeping the passwords in URLs out of records and messages."""

import re
from urllib.parse import urlsplit

from bearinglab.domain.errors import BearingLabError

PASSWORD = re.compile(r"://[^:/]*:.*@|://.*[?&]\w*password=", re.IGNORECASE | re.DOTALL)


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
