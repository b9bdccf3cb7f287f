"""The error that users see without a traceback."""


class BearingLabError(ValueError):
    """Bad input or settings. The message names the thing, the cause and the remedy."""
