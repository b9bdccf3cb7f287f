"""The encoding of a user's text, for recordings and manifests alike."""

import json

import charset_normalizer


def encoding_of(data: bytes) -> str:
    """The codec for `data`. Decode with `errors="replace"`, as some bytes may fit none.

    >>> encoding_of("m/s²".encode("cp1252"))
    'cp1252'
    """
    # charset_normalizer takes UTF-16 with no byte-order mark for UTF-8.
    if (unicode := json.detect_encoding(data)) != "utf-8":
        return unicode
    # Given no text to judge, it prefers valid UTF-8. Judging, it takes a lone "€" for cp1252.
    match = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "cp1252"], steps=1, chunk_size=1, threshold=10
    ).best()
    return match.encoding if match else "utf_8"
