"""Short series that carry a machine's lines, and how sharp those are at a trial speed."""

from dataclasses import dataclass

import numpy as np
from scipy import fft, ndimage

from bearinglab.dsp.angle_domain import moments_of
from bearinglab.dsp.envelope import spectra_of

BANDS = ((1 / 8, 1), (1 / 8, 1 / 2), (1 / 32, 1 / 8))  # shares of the Nyquist frequency
LEVELLING_STEPS = 8  # per octave
NARROWEST_STEP = 32  # bins
TALLEST_BIN = 3.0  # times the RMS around it
FINE, COARSE = 8, 3  # samples per cycle of the highest line: as stored, and as resampled
JUDGED_SHARE = 0.75  # of the bins; above it, resampling moves the edge of the band about
ALIASED_SPEED = 1 / (COARSE - JUDGED_SHARE)  # of the mean; below it, noise folds into those bins
LOUDNESS_SLICES = 12
LOWEST_BIN = 3
NOISE_CEILING = 5  # the power that noise passes in under 1% of the bins
CHANCE_CONTRAST = 30  # keeps a line that was bent out of noise from counting as a gain
BIN_STEP = 256  # so that up to 128 frames divide the rows evenly


@dataclass(frozen=True)
class Traces:
    """Each channel's low frequencies and its envelopes, with a flat spectrum and even loudness."""

    rows: np.ndarray  # (n_rows, FINE * n_bins)

    @classmethod
    def of(cls, signals: np.ndarray, n_bins: int) -> Traces:
        """From `signals` (n_channels, n_samples), with lines of up to `n_bins` cycles."""
        spectra = _levelled(spectra_of(signals))
        n_bins = BIN_STEP * fft.prev_fast_len(min(n_bins, spectra.shape[1]) // BIN_STEP, real=True)
        parts = [spectra[:, :n_bins]]
        for low, high in BANDS:
            band = spectra[:, int(low * spectra.shape[1]) : int(high * spectra.shape[1])]
            if band.shape[1] >= n_bins / 2:
                size = fft.next_fast_len(max(band.shape[1], n_bins) + n_bins, real=True)
                parts.append(_levelled(fft.rfft(np.abs(fft.ifft(band, size)))[:, :n_bins]))
        lines = np.concatenate(parts)
        # Tones that ignore the shaft, such as hum, would hold the track still.
        lines /= np.maximum(1, np.abs(lines) / TALLEST_BIN)
        lines[:, :LOWEST_BIN] = 0
        rows = fft.irfft(lines, FINE * n_bins)
        loudness = ndimage.uniform_filter1d(rows**2, rows.shape[1] // LOUDNESS_SLICES)
        return cls(rows / np.sqrt(np.maximum(loudness, 0) + 1e-20))

    @property
    def n_bins(self) -> int:
        return int(self.rows.shape[1] // FINE)

    def best(self, count: int, speed: np.ndarray, n_frames: int) -> Traces:
        """The `count` rows whose lines are sharpest at that speed."""
        power = _mean_power(self.spectrogram(speed, n_frames))
        return Traces(self.rows[np.argsort(-_contrast(power)[0].sum(axis=1))[:count]])

    def spectrogram(self, speed: np.ndarray, n_frames: int) -> np.ndarray:
        """Order spectra (n_rows, 2 * n_frames - 1, n_bins) of half-overlapping frames."""
        return _spectrogram(self._resampled(speed)[0], n_frames)

    def sharpness(self, speed: np.ndarray, n_frames: int) -> float:
        """How much power stands in lines. Only values for one `n_frames` can be compared."""
        return float(_contrast(_mean_power(self.spectrogram(speed, n_frames)))[0].sum())

    def gain(self, speed: np.ndarray, *, over: np.ndarray) -> float:
        """How many times sharper the lines of the whole recording are at one speed than another."""
        powers = [_mean_power(self.spectrogram(each, 1)) for each in (speed, over)]
        new, old = (_contrast(power / NOISE_CEILING)[0].sum() + CHANCE_CONTRAST for power in powers)
        return float(new / old)

    def sharpness_and_slope(self, speed: np.ndarray, n_frames: int) -> tuple[float, np.ndarray]:
        """The sharpness, and its derivative by each value of `speed`."""
        values, slopes, moments = self._resampled(speed)
        spectra = _spectrogram(values, n_frames)
        power = _mean_power(spectra)
        contrast, by_power = _contrast(power)
        # The chain rule, back through the transform, the frames and the resampling.
        hop = _hop(values.shape[1], n_frames)
        by_frame = fft.irfft(spectra * by_power[:, None], 2 * hop) * _window(2 * hop, n_frames)
        by_value = np.zeros((len(values), 2 * n_frames, hop), np.float32)
        by_value[:, :-1] = by_frame[..., :hop]
        by_value[:, 1:] += by_frame[..., hop:]
        used = 2 * n_frames * hop
        by_moment = (by_value.reshape(-1, used) * slopes[:, :used]).sum(axis=0)
        slices = (moments[:used] * len(speed)).astype(int)
        by_angle = np.bincount(slices, by_moment, len(speed)) * 2 * hop / spectra.shape[1]
        by_angle /= -np.maximum(speed, 0.05 * speed.mean()) * len(speed)
        later = np.cumsum(by_angle[::-1])[::-1] - by_angle / 2
        return float(contrast.sum()), later - later @ speed / speed.sum()

    def _resampled(self, speed: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows at equal steps of angle, their slopes there, and the moments."""
        moments, last = moments_of(speed, COARSE * self.n_bins), self.rows.shape[1] - 1
        positions = moments * last
        before = positions.astype(int)
        values = self.rows.take(before, axis=1)
        steps = self.rows.take(before + 1, axis=1) - values
        values += steps * (positions - before).astype(np.float32)
        # Unscaled, a fast shaft would gather noise in the low orders, to pass for lines.
        scale = (np.maximum(speed / speed.mean(), ALIASED_SPEED) ** -0.5).astype(np.float32)
        scale = scale[(moments * len(speed)).astype(int)]
        return values * scale, steps * (scale * last), moments


def _levelled(spectra: np.ndarray) -> np.ndarray:
    """Scaled so that noise has a power of 1 in each bin."""
    edges = [0]
    while edges[-1] < spectra.shape[1]:
        edges.append(edges[-1] + max(NARROWEST_STEP, int(edges[-1] * 0.69 / LEVELLING_STEPS)))
    starts = np.array(edges[:-2] or [0])
    widths = np.diff(starts, append=spectra.shape[1])
    # A mean of square roots barely feels the lines.
    level = (np.add.reduceat(np.sqrt(np.abs(spectra)), starts, axis=1) / widths / 0.906) ** 2
    return spectra * np.repeat((1 / (level + 1e-12)).astype(np.float32), widths, axis=1)


def _hop(n_samples: int, n_frames: int) -> int:
    return n_samples // (2 * n_frames)


def _window(size: int, n_frames: int) -> np.ndarray:
    """Scaled so that noise has a power of 1. A lone frame is flat, or its ends would not count."""
    taper = 0.5 if n_frames > 1 else 0.1
    share = (np.arange(size, dtype=np.float32) + 0.5) / size
    window = np.sin(np.pi / 2 * np.minimum(np.minimum(share, 1 - share) / taper, 1))
    return np.asarray(window / np.sqrt(window @ window * COARSE / 2))


def _spectrogram(values: np.ndarray, n_frames: int) -> np.ndarray:
    hop = _hop(values.shape[1], n_frames)
    halves = values[:, : 2 * n_frames * hop].reshape(len(values), -1, hop)
    frames = np.concatenate([halves[:, :-1], halves[:, 1:]], axis=2) * _window(2 * hop, n_frames)
    spectra = fft.rfft(frames)[..., : int(2 * hop * JUDGED_SHARE / COARSE)]
    spectra[..., :LOWEST_BIN] = 0
    return np.asarray(spectra)


def _mean_power(spectra: np.ndarray) -> np.ndarray:
    return np.asarray((spectra.real**2 + spectra.imag**2).mean(axis=1))


def _contrast(power: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The entropy that each bin lacks against noise, and its derivative by the power."""
    above = np.maximum(power, 1)
    slope = np.log(above)
    return above * (slope - 1) + 1, slope
