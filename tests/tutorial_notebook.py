"""Makes the researcher's notebook from the tutorial. Run this file after changing that page."""

import json
import re
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "tutorial-researcher.md"
NOTEBOOK = PAGE.with_suffix(".ipynb")


def notebook():
    """The page's prose and code, without the output that it shows."""
    text = re.sub(r"^```text\n.*?^```\n", "", PAGE.read_text("utf-8"), flags=re.S | re.M)
    cells = []
    for number, part in enumerate(re.split(r"^```python\n(.*?)^```", text, flags=re.S | re.M)):
        cell = {"cell_type": "markdown", "metadata": {}, "source": part.strip().splitlines(True)}
        if number % 2:
            cell |= {"cell_type": "code", "execution_count": None, "outputs": []}
        cells.append(cell)
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    return {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}


if __name__ == "__main__":
    NOTEBOOK.write_text(json.dumps(notebook(), indent=1) + "\n")
