"""Reading all of an answer that MLflow gives in pages."""

from collections.abc import Callable
from typing import Any

PAGE_SIZE = 1000  # the most that every kind of MLflow search allows


def all_pages(search: Callable[..., Any], *arguments: object) -> list[Any]:
    """Every result of one of the client's `search_` methods.

    >>> models = all_pages(client.search_registered_models)  # doctest: +SKIP
    """
    page = search(*arguments, max_results=PAGE_SIZE)
    found = list(page)
    while page.token:
        page = search(*arguments, max_results=PAGE_SIZE, page_token=page.token)
        found += page
    return found
