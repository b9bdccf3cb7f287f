"""Users' bytes as text, for recordings and manifests alike."""

import charset_normalizer

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
"""Latin-1 fits any bytes, so the numbers in every other code page read the same."""


def decoded(data: bytes) -> charset_normalizer.CharsetMatch:
    """Its `str` is the text, and its `encoding` the codec for more of the same.

    >>> str(decoded("m/s²".encode("cp1252")))
    'm/s²'
    """
    # Given no text to judge, it prefers valid UTF-8. Judging, it takes a lone "€" for cp1252.
    return charset_normalizer.from_bytes(
        data,
        cp_isolation=_ENCODINGS,
        steps=1,
        chunk_size=1,
        threshold=10,
        preemptive_behaviour=False,
    )[0]
