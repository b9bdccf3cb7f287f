"""Python runs this at the start of each process that a test starts.

MLflow's servers and DVC would spend a third of their start collecting garbage among their imports.
"""

import atexit
import gc

gc.set_threshold(100_000, 20, 20)
atexit.register(gc.freeze)
