"""A recording as the page's plots and its loudspeaker need it."""

import io
from dataclasses import asdict
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.io import wavfile

from bearinglab.diagnosis.findings import examine
from bearinglab.domain.errors import BearingLabError
from bearinglab.domain.finding import NOT_JUDGED, Finding
from bearinglab.domain.recording import Recording
from bearinglab.dsp.resample import resample
from bearinglab.ingest.reading import checked
from bearinglab.labelling.collection import Collection
from bearinglab.reports.views import Waveform, signal_views, waveform
from bearinglab.support.text import encodable

MAX_AUDIO_S = 30
PLAYABLE_HZ = (8000, 96_000)


class Signals:
    def __init__(self, collection: Collection) -> None:
        # Zooming must not read the file again, and a recording can be large.
        self._read = lru_cache(maxsize=2)(lambda position: checked(collection.read(position)))
        self._finding = lru_cache(maxsize=64)(self._examine)

    def _examine(self, position: int) -> Finding:
        recording = self._read(position)
        try:
            return examine(recording)
        except BearingLabError as error:
            return Finding(NOT_JUDGED, str(error))

    def _channel(self, position: int, channel: int) -> Recording:
        channels = self._read(position).each_channel()
        if channel not in range(len(channels)):
            raise BearingLabError(f"There is no channel {channel}. Give 0 to {len(channels) - 1}.")
        return channels[channel]

    def views(self, position: int, channel: int | None = None) -> dict[str, Any]:
        """Without `channel`, of the one on which the finding rests."""
        self._channel(position, channel or 0)
        recording, finding = self._read(position), self._finding(position)
        views = signal_views(recording, finding, channel)
        channels = recording.each_channel()
        names = [each.channels[0] if each.channels else None for each in channels]
        spectra = {"spectrum": views.spectrum, "envelope": views.envelope}
        return {
            "rate_hz": recording.rate_hz,
            "samples": len(recording.samples),
            "waveform": _trace(views.waveform),
            "marks_hz": views.marks_hz,
            "found_hz": [hz for _, lines_hz in views.found_hz for hz in lines_hz],
            "band_hz": views.band_hz,
            "rpm": views.rpm,
            "rpm_source": finding.rpm_source or recording.rpm_source,
            "finding": asdict(finding) | {"reason": encodable(finding.reason)},
            "units": recording.units,
            "channel": names.index(views.channel) if views.channel else 0,
            "channels": [
                {"name": name and encodable(name), "rms": float(each.samples.std())}
                for name, each in zip(names, channels, strict=True)
            ],
        } | {name: [each.hz.tolist(), each.amplitude.tolist()] for name, each in spectra.items()}

    def waveform(self, position: int, channel: int, start: int, stop: int) -> list[list[float]]:
        recording = self._channel(position, channel)
        start, stop = _within(recording, start, stop)
        return _trace(
            waveform(recording.samples, rate_hz=recording.rate_hz, start=start, stop=stop)
        )

    def audio(self, position: int, channel: int, start: int) -> bytes:
        """A WAV file at a steady peak level, whatever the recording's units."""
        recording = self._channel(position, channel)
        start, stop = _within(recording, start, start + int(MAX_AUDIO_S * recording.rate_hz))
        samples = recording.samples[start:stop].astype(float)
        rate_hz = round(np.clip(recording.rate_hz, *PLAYABLE_HZ))
        samples = resample(samples - samples.mean(), from_hz=recording.rate_hz, to_hz=rate_hz)
        file = io.BytesIO()
        wavfile.write(file, rate_hz, (samples / (np.abs(samples).max() or 1) * 2**14).astype("<i2"))
        return file.getvalue()


def _within(recording: Recording, start: int, stop: int) -> tuple[int, int]:
    start = max(0, min(start, len(recording.samples) - 2))
    return start, max(stop, start + 2)


def _trace(shown: Waveform) -> list[list[float]]:
    """One line that runs through each stretch's lowest and highest sample."""
    if np.array_equal(shown.low, shown.high):
        return [shown.seconds.tolist(), shown.low.tolist()]
    zigzag = np.column_stack([shown.low, shown.high]).ravel()
    return [np.repeat(shown.seconds, 2).tolist(), zigzag.tolist()]
