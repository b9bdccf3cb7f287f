"""The garbage collector's settings, for processes that are bearinglab's own."""

import atexit
import gc
from functools import cache


@cache
def collect_garbage_rarely() -> None:
    """Imports create millions of lasting objects, which the default thresholds would scan often."""
    gc.set_threshold(20_000, 20, 20)
    atexit.register(gc.freeze)
