"""EMD of real windows: 4,096 samples, 6 IMFs, 10 siftings each."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from bearinglab.datasets.cwru import Cwru
from bearinglab.dsp.resample import resample
from bearinglab.dsp.scaling import standardise
from bearinglab.dsp.sifting import decompose

WINDOWS = 8
SAMPLES, IMFS, SIFTINGS, RATE_HZ = 4096, 6, 10, 12000

Sifter = Callable[[np.ndarray], object]


def contenders() -> dict[str, Callable[[], object]]:
    """Ours, then each installed peer. A call decomposes the same `WINDOWS` windows."""
    sifters: dict[str, Sifter] = {
        "bearinglab": partial(decompose, max_imfs=IMFS, siftings=SIFTINGS)
    }
    for name, load in {"EMD-signal": _emd_signal, "emd": _emd, "modewise": _modewise}.items():
        with suppress(ImportError):
            sifters[name] = load()
    windows = _windows()
    return {name: partial(_sift_all, sifter, windows) for name, sifter in sifters.items()}


def _windows() -> np.ndarray:
    """As many from each of the healthy, inner, ball and outer records."""
    signals = [
        resample(recording.samples, from_hz=recording.rate_hz, to_hz=RATE_HZ)
        for recording in Cwru(diameters_mil=(7,)).recordings()
    ]
    length = WINDOWS // len(signals) * SAMPLES
    return standardise(np.reshape([each[:length] for each in signals], (WINDOWS, SAMPLES)))[0]


def _sift_all(sifter: Sifter, windows: np.ndarray) -> list[object]:
    return [sifter(window) for window in windows]


def _emd_signal() -> Sifter:
    from PyEMD import EMD

    return partial(EMD(FIXE=SIFTINGS).emd, max_imf=IMFS)


def _emd() -> Sifter:
    from emd.sift import sift

    # Its energy threshold would stop some windows short of `IMFS`.
    fixed = {"stop_method": "fixed", "max_iters": SIFTINGS, "energy_thresh": None}
    return partial(sift, max_imfs=IMFS, energy_thresh=None, imf_opts=fixed)


def _modewise() -> Sifter:
    from modewise import emd

    return lambda window: emd(window[None], RATE_HZ, stop="fixed", siftings=SIFTINGS, max_imfs=IMFS)
