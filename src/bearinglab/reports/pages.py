"""Self-contained HTML pages. Every value is escaped."""

import base64
import io
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from bearinglab.support.storage import write_text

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
    pages = Environment(
        loader=PackageLoader("bearinglab.reports"), autoescape=True, undefined=StrictUndefined
    )
    pages.filters["png"] = _data_url
    write_text(path, pages.get_template(f"{template}.html").render(values))


def _data_url(figure: Any) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=110)
    return f"data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}"
