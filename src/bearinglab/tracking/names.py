"""Fitting users' text, such as a class name, to what MLflow accepts."""

import hashlib
import re

from bearinglab.support.text import encodable

MAX_NAME_CHARACTERS = 250  # MLflow's limit for the names of metrics, params, tags and runs
MAX_VALUE_CHARACTERS = 5000  # it takes 6,000 in a param and 8,000 in a tag
DIGEST_CHARACTERS = 10
# MLflow also wants a name to be a plain relative path: no empty, "." or ".." part.
REFUSED = re.compile(r"[^\w.\- :/]|^\.\.|(?<![^/])\.\.?(?![^/])|^/|/(?=/|\Z)")
MARKED = re.compile(rf"--[0-9a-f]{{{DIGEST_CHARACTERS}}}\Z")


def mlflow_name(name: str) -> str:
    """`name` if MLflow takes it, or else a likeness that ends in a digest of `name`.

    The digest keeps `a+b` apart from `a&b` and `a_b`, and is the same in every run.

    >>> mlflow_name("auroc_inner+outer")
    'auroc_inner_outer--77695576a3'
    """
    likeness = REFUSED.sub("_", name)
    if likeness == name and 0 < len(name) <= MAX_NAME_CHARACTERS and not MARKED.search(name):
        return name
    digest = hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()
    mark = f"--{digest[:DIGEST_CHARACTERS]}"
    return likeness[: MAX_NAME_CHARACTERS - len(mark)] + mark


def mlflow_text(value: object, limit: int = MAX_VALUE_CHARACTERS) -> str:
    """`value` cut to length. The stray bytes of a file name that is not UTF-8 are spelled out."""
    return encodable(str(value))[:limit]
