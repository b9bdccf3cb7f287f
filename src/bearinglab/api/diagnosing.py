"""`bearinglab.diagnose`: verdicts and levels, and a comparison with known-good recordings."""

from __future__ import annotations  # or inspect.signature would look up unimported names

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from bearinglab.datasets.signal_options import SignalOptions
from bearinglab.diagnosis.api import diagnose_sources
from bearinglab.diagnosis.diagnoses import Diagnoses
from bearinglab.domain.diagnosis import THRESHOLD
from bearinglab.domain.recording import Recording
from bearinglab.ingest.listing import PathLike

if TYPE_CHECKING:
    from bearinglab.model.fault_model import FaultModel


def diagnose(
    paths: PathLike | Recording | ArrayLike | Iterable[PathLike | Recording],
    *,
    model: FaultModel | PathLike | None = None,
    rate_hz: float | None = None,
    rpm: float | None = None,
    bearing_type: str | int | None = None,
    channel: str | int | None = None,
    units: str | None = None,
    sensitivity: str | None = None,
    pattern: str | None = None,
    tacho: str | int | None = None,
    pulses_per_turn: float | None = None,
    threshold: float = THRESHOLD,
    machine_class: str | Iterable[float] | None = None,
    baseline: PathLike | None = None,
) -> Diagnoses:
    """Say which fault each recording shows. A bad file has `error` set, and stops no other.

    Parameters
    ----------
    paths
        Files, folders, manifests or `Recording`s, one or several; or, with `rate_hz`, samples of
        shape (n_samples,) or (n_samples, n_channels).
    model
        A model's folder, a run's output folder or id, a registered name, or a model object. Without
        one, the fault lines decide.
    rate_hz
        The sampling rate, if it is not stated with the samples.
    rpm
        The shaft speed; a nameplate's will do.
    bearing_type
        A catalogued type, such as "6205", or fault orders as "bpfi=5.415,bpfo=3.585".
    channel
        A name or a position; "all" judges the channels together, "each" one by one. The default is
        "each", but a `Recording` is judged whole.
    units
        The units of the stored samples, such as "g" or "V".
    sensitivity
        The sensitivity of the sensor, such as "100 mV/g".
    pattern
        What file names mean, such as `{machine}_{rpm}_{time}`.
    tacho
        The name or position of a file's channel that measures the speed.
    pulses_per_turn
        How many pulses that channel gives per turn of the shaft.
    threshold
        The probability that a model's class must pass.
    machine_class
        For velocity zones, such as "medium-rigid"; or your own three limits in mm/s.
    baseline
        A folder or manifest of known-good recordings to compare each one with.

    Returns
    -------
    Diagnoses
        A list of `Diagnosis`, with `.table` and `.passed_over`.

    Examples
    --------
    >>> from bearinglab.datasets.simulated import Simulated
    >>> recordings = Simulated(severity=[2, 3]).recordings()
    >>> simulated = next(r for r in recordings if r.label == "outer")
    >>> diagnose(simulated).table.verdict.tolist()
    ['outer']
    """
    options = SignalOptions(
        rate_hz, rpm, bearing_type, channel, units, sensitivity, pattern, tacho, pulses_per_turn
    )
    compare = None
    if baseline is not None:
        from bearinglab.monitoring.baseline_diagnoses import with_baseline

        compare = partial(with_baseline, folder=baseline, options=options)
    return diagnose_sources(paths, options, model, threshold, machine_class, compare)
