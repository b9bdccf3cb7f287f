"""Self-contained HTML pages. Every value is escaped."""

import base64
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from bearinglab.support.storage import write_text
from bearinglab.support.text import encodable

PAGE_MARKS = (
    b'<meta name="generator" content="bearinglab">',
    # Release 0.1.0's pages have no other mark of their maker.
    b"max-width: 1250px; margin: 2rem auto; padding: 0 1rem; }",
)
HEAD_BYTES = 2048


def is_page(path: Path) -> bool:
    """Whether the file begins like a page from `write_page`."""
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    return any(mark in head for mark in PAGE_MARKS)


def write_page(template: str, path: Path, **values: Any) -> None:
    write_text(path, render(template, **values))


def render(template: str, **values: Any) -> str:
    pages = Environment(
        loader=PackageLoader("bearinglab.reports"), autoescape=True, undefined=StrictUndefined
    )
    pages.filters["svg"] = _data_url
    return encodable(pages.get_template(f"{template}.html").render(values))


def _data_url(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
