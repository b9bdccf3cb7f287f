"""Users' names on their way out, to a file, a store or a terminal."""

import re

# Python reads a byte of a file name that is not UTF-8 as the surrogate U+DC00 plus that byte.
BYTE_AS_SURROGATE = 0xDC00
UNDECODED = re.compile("[\udc80-\udcff]")
SPELT_BYTE = re.compile(r"\\x([89a-f][0-9a-f])")
# All control characters but tab and newline, and the marks that reorder the rest of a line.
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def encodable(text: str) -> str:
    r"""`text` as UTF-8 can hold it: a Latin-1 `café.wav` becomes `caf\xe9.wav`."""
    return UNDECODED.sub(lambda match: f"\\x{ord(match[0]) - BYTE_AS_SURROGATE:02x}", text)


def with_raw_bytes(text: str) -> str:
    """The file name for which `encodable` gave `text`."""
    return SPELT_BYTE.sub(lambda match: chr(BYTE_AS_SURROGATE + int(match[1], 16)), text)


def printable(text: str) -> str:
    r"""`text` with nothing in it that a terminal would obey: an escape becomes `\x1b`."""
    return CONTROLS.sub(lambda match: ascii(match[0])[1:-1], encodable(text))
