"""The error that users see without a traceback."""


class BearingLabError(ValueError):
    """Bad input or settings. The message names the thing, the cause and the remedy.

    Examples
    --------
    >>> import bearinglab
    >>> try:
    ...     bearinglab.Arrays([[0.0], [1.0]], ["inner"], groups=None)
    ... except bearinglab.BearingLabError as error:
    ...     print(error)
    y has shape (1,), but X has 2 rows. Give one value per row.
    """
