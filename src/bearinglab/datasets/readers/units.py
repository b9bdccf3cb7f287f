"""The units that headings and headers name."""

import re

_SPELLINGS = {
    "g": r"g|g'?s|gn",
    "mg": r"mg",
    "m/s2": r"m/s(ec)?(\^?2|²|/s)|m[.·*]?s(\^?-2|⁻²)|mps2",
    "mm/s2": r"mm/s(ec)?(\^?2|²|/s)",
    "m/s": r"m/s(ec)?",
    "mm/s": r"mm/s(ec)?",
    "in/s": r"in(ch)?/s(ec)?|ips",
    "mm": r"mm",
    "um": r"[uµμ]m|microns?",
    "mil": r"mils?",
    "V": r"v|volts?",
    "mV": r"mv|millivolts?",
    "Pa": r"pa|pascals?",
}
_BRACKETED = re.compile(r"[(\[]([^()\[\]]*[^\d()\[\]][^()\[\]]*)[)\]]\s*$")
_SUFFIX = re.compile(r"(?:_| in |\w / )(g|mg|mps2|mm?/s.{0,2})$")
"""Not `_v`, which is as often a vertical sensor as a voltage."""


def units_of(text: str) -> str | None:
    """The plain spelling of a sensor's unit, or None if `text` is not one.

    >>> units_of("[m/s²]"), units_of("Volts"), units_of("DE")
    ('m/s2', 'V', None)
    """
    bare = "".join(text.lower().split()).strip("()[]")
    if not bare:
        return None
    return next((unit for unit, spelt in _SPELLINGS.items() if re.fullmatch(spelt, bare)), None)


def unit_in_heading(name: str) -> str:
    """What stands in the place of a unit, as in `accel [g]` and `accel_g`; or nothing."""
    match = _BRACKETED.search(name) or _SUFFIX.search(name)
    return match[1].strip() if match else ""
