"""Progress bars on standard error. BEARINGLAB_QUIET turns them off."""

import os
import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(
    description: str, unit: str, items: Iterable[Any] | None = None, total: int | None = None
) -> tqdm:
    return tqdm(
        items,
        desc=description,
        unit=f" {unit}",
        total=total,
        leave=False,
        mininterval=0.1 if sys.stderr.isatty() else 5,
        disable=bool(os.environ.get("BEARINGLAB_QUIET")),
    )
