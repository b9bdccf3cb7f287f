"""The numbers behind a row's plots, small enough to embed."""

import base64
from dataclasses import asdict
from typing import Any

import numpy as np

from bearinglab.domain.diagnosis import Diagnosis
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.finding import Finding
from bearinglab.domain.recording import Recording
from bearinglab.reports.condition.content import Chart, Row
from bearinglab.reports.views import Spectrum, signal_views

WAVEFORM_SAMPLES = 8192
# The waveform opens on so few samples that single impacts stand apart.
OPENING_TURNS, OPENING_SAMPLES = 3, 2000
MOST_CHART_POINTS = 3000
FULL_SCALE = np.iinfo(np.int16).max


def evidence_of(row: Row) -> dict[str, Any]:
    """`chart` and `signal` for the page's script, if the row has them, and `facts` in words."""
    evidence = {"chart": row.chart and _chart(row.chart), "signal": None, "facts": ""}
    if row.read:
        try:
            return evidence | _signal(*row.read())
        except (BearingLabError, OSError) as error:  # it may have been moved since it was judged
            return evidence | {"facts": f"The recording cannot be plotted. {error}"}
    return evidence


def _signal(recording: Recording, finding: Diagnosis | Finding | None) -> dict[str, Any]:
    views = signal_views(recording, finding)
    channels = recording.each_channel()
    channel = next((each for each in channels if views.channel in each.channels), channels[0])
    facts = [recording.name, f"{recording.seconds:.3g} s at {recording.rate_hz:g} Hz"]
    if views.channel:
        facts.append(f"channel {views.channel}")
    source = (finding and finding.rpm_source) or recording.rpm_source
    facts.append(f"{views.rpm:.0f} rpm ({source})" if views.rpm else "speed unknown")
    if recording.orders:
        facts += [f"{name.upper()} {order:.4g}" for name, order in asdict(recording.orders).items()]
    signal = {
        "waveform": _waveform(channel, views.rpm),
        "spectrum": _spectrum(views.spectrum),
        "envelope": _spectrum(views.envelope) if len(views.envelope.hz) > 1 else None,
        "units": recording.units,
        "band_hz": views.band_hz,
        "rpm": views.rpm,
        "marks_hz": views.marks_hz,
        "found_hz": [hz for _, lines_hz in views.found_hz for hz in lines_hz],
    }
    return {"signal": signal, "facts": ", ".join(facts)}


def _waveform(channel: Recording, rpm: float | None) -> dict[str, Any]:
    """Every sample of the stretch around the highest peak."""
    samples, step = channel.samples, 1 / channel.rate_hz
    peak = int(np.abs(samples - samples.mean()).argmax())
    start = max(0, min(peak - WAVEFORM_SAMPLES // 2, len(samples) - WAVEFORM_SAMPLES))
    seconds = min(OPENING_TURNS * 60 / rpm if rpm else np.inf, OPENING_SAMPLES * step)
    return _packed(samples[start : start + WAVEFORM_SAMPLES], start * step, step) | {
        "opening": [peak * step - seconds / 2, peak * step + seconds / 2],
        "is_whole": len(samples) <= WAVEFORM_SAMPLES,
    }


def _spectrum(spectrum: Spectrum) -> dict[str, Any]:
    # As square roots, 16 bits span all that a plot in dB shows.
    first, step = spectrum.hz[0], np.ptp(spectrum.hz) / max(1, len(spectrum.hz) - 1)
    return _packed(np.sqrt(spectrum.amplitude), first, step)


def _packed(values: np.ndarray, first: float, step: float) -> dict[str, Any]:
    """Evenly spaced values in 16 bits each."""
    low, high = float(values.min()), float(values.max())
    scale = (high - low) / FULL_SCALE or 1.0
    counts = np.rint((values.astype(float) - low) / scale).astype("<i2")
    text = base64.b64encode(counts.tobytes()).decode()
    return {"first": float(first), "step": float(step), "low": low, "scale": scale, "counts": text}


def _chart(chart: Chart) -> dict[str, Any]:
    count = len(chart.level_db)
    if chart.times:  # on the latest recording's clock
        offset = chart.times[-1].utcoffset()
        x = np.array([time.timestamp() for time in chart.times])
        x += offset.total_seconds() if offset else 0
    else:
        x = np.arange(1.0, count + 1)
    # Of a long series, the highest level of each stretch stays, and both ends.
    stretches = np.array_split(np.arange(count), min(count, MOST_CHART_POINTS))
    heights = np.nan_to_num(chart.level_db, nan=-np.inf)
    kept = np.unique([0, count - 1, *(each[heights[each].argmax()] for each in stretches)])
    curves = [
        [round(value, 1) if np.isfinite(value) else None for value in curve[kept].tolist()]
        for curve in (chart.level_db, chart.alert_db, chart.danger_db)
    ]
    return {
        "data": [x[kept].tolist(), *curves],
        "has_times": bool(chart.times),
        "is_thinned": len(kept) < count,
        "events": {label: x[position] for label, position in chart.events.items()},
    }
