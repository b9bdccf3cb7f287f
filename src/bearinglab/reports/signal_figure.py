"""Waveform, spectrum and envelope spectrum of one recording."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bearinglab.reports.views import SignalViews

# As on the labelling page.
MARK_COLOURS = {"inner": "#d1410c", "outer": "#0b8a5f", "ball": "#9440c9", "shaft": "#8a94a3"}
INK = "#1c2530"


def signal_figure(views: SignalViews) -> Figure:
    # Fixed margins draw twice as fast as an automatic layout.
    figure = Figure(figsize=(11, 5.6))
    grid = figure.add_gridspec(2, 2, left=0.07, right=0.98, top=0.95, bottom=0.09, hspace=0.45)
    time, plain, envelope = map(figure.add_subplot, (grid[0, 0], grid[0, 1], grid[1, :]))

    wave = views.waveform
    time.fill_between(wave.seconds, wave.low, wave.high, color=INK, linewidth=0.4)
    time.set(title="Waveform", xlabel="Time (s)", ylabel="Amplitude")
    plain.plot(views.spectrum.hz, views.spectrum.amplitude, color=INK, linewidth=0.6)
    plain.set(title="Spectrum", xlabel="Frequency (Hz)", ylim=0)
    for name, marks_hz in views.marks_hz.items():
        colour, full_height = MARK_COLOURS[name], envelope.get_xaxis_transform()
        envelope.vlines(marks_hz, 0, 1, colour, label=name, lw=3, alpha=0.35, transform=full_height)
    envelope.plot(views.envelope.hz, 100 * views.envelope.amplitude, color=INK, linewidth=0.7)
    envelope.set(xlabel="Frequency (Hz)", ylabel="Modulation (%)")
    envelope.set_title(_envelope_title(views), loc="left", parse_math=False)
    envelope.set_ylim(0, 1.08 * envelope.get_ylim()[1])
    _mark_found(envelope, views)
    if len(views.envelope.hz):
        envelope.set_xlim(0, views.envelope.hz[-1])
    if views.marks_hz or views.found_hz:
        envelope.legend(
            loc="upper right",
            ncols=5,
            frameon=False,
            bbox_to_anchor=(1, -0.08),
            columnspacing=0.8,
            handlelength=1,
        )
    for axis in figure.axes:
        axis.margins(x=0)
        axis.spines[["top", "right"]].set_visible(False)
    return figure


def _envelope_title(views: SignalViews) -> str:
    facts = ["Envelope spectrum"]
    if views.channel:
        facts.append(f"channel {views.channel}")
    if views.band_hz:
        facts.append("band {:g}–{:g} Hz".format(*views.band_hz))
    facts.append(f"{views.rpm:.0f} rpm" if views.rpm else "speed unknown")
    return ", ".join(facts)


def _mark_found(axis: Axes, views: SignalViews) -> None:
    """A triangle above each harmonic that was found, in its part's colour."""
    style: dict[str, Any] = {"marker": "v", "s": 18, "transform": axis.get_xaxis_transform()}
    for source, lines_hz in views.found_hz:
        axis.scatter(lines_hz, [0.97] * len(lines_hz), c=MARK_COLOURS.get(source, INK), **style)
    if views.found_hz:
        axis.scatter([], [], c=INK, label="found", **style)
