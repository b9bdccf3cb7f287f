"""Where a column's heading names its unit."""

import re

_BRACKETED = re.compile(r"[(\[]([^()\[\]]*[^\d()\[\]][^()\[\]]*)[)\]]\s*$")
_SUFFIX = re.compile(r"(?:_| in |\w / )(g|mg|mps2|mm?/s.{0,2})$")
"""Not `_v`, which is as often a vertical sensor as a voltage."""


def unit_in_heading(name: str) -> str:
    """What stands in the place of a unit, as in `accel [g]` and `accel_g`; or nothing."""
    match = _BRACKETED.search(name) or _SUFFIX.search(name)
    return match[1].strip() if match else ""
