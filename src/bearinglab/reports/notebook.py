"""Results as HTML for a notebook's cell."""

import base64
from collections.abc import Mapping
from html import escape
from typing import Any

from bearinglab.support.text import printable

# Notebooks typeset what stands between dollar signs, unless told not to.
NO_FORMULAS = "tex2jax_ignore mathjax_ignore"


def report_html(report: str, figures: Mapping[str, Any]) -> str:
    """The text of a report, escaped, above figures from `reports.figures`."""
    images = [
        f'<img alt="{escape(name)}" style="max-width: 100%" '
        f'src="data:image/png;base64,{base64.b64encode(figure._repr_png_()).decode()}">'
        for name, figure in figures.items()
    ]
    text = f'<pre style="white-space: pre-wrap">{escape(printable(report))}</pre>'
    return f'<div class="{NO_FORMULAS}">{text}{"".join(images)}</div>'
