"""Self-contained HTML pages. Every value is escaped."""

import base64
import io
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from bearinglab.domain.storage import write_text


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
