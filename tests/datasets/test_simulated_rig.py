import numpy as np
import pytest
from scipy.signal import hilbert

from bearinglab.datasets.simulated_rig import Scenario
from bearinglab.datasets.troubles import TROUBLES
from bearinglab.domain.errors import BearingLabError


@pytest.mark.parametrize("part", ["inner", "outer", "ball", "cage"])
@pytest.mark.parametrize("ramp", [0, 0.3])
def test_impacts_follow_the_shaft_at_the_parts_order(part, ramp):
    recording = Scenario(part, rpm=1800, bearing_type="6205", ramp=ramp, tacho=True).read()
    profile, seconds = recording.speed_profile, np.arange(48000) / 12000
    turns = np.cumsum(np.interp(seconds, profile.seconds, profile.rpm)) / 60 / 12000
    envelope = np.abs(hilbert(np.diff(recording.samples, prepend=0)))
    by_angle = np.interp(np.linspace(0, 120, 48000), turns, envelope)
    spectrum = np.abs(np.fft.rfft(by_angle - by_angle.mean()))
    place = round(120 * recording.orders.impacts(part))
    assert spectrum[round(0.99 * place) : round(1.01 * place) + 1].max() > 8 * np.median(
        spectrum[:2000]
    )


@pytest.mark.parametrize("trouble", TROUBLES)
def test_a_troubled_machine_is_repeatable_and_called_simulated(trouble):
    first, again, other = (Scenario(trouble=trouble, seed=s, seconds=0.5).read() for s in (1, 1, 2))
    assert np.array_equal(first.samples, again.samples)
    assert not np.array_equal(first.samples, other.samples)
    assert (first.label, first.machine) == ("healthy", "simulated troubles")


@pytest.mark.parametrize("settings", [{"label": "inner+seal"}, {"trouble": "seal"}])
def test_what_cannot_be_simulated_is_refused(settings):
    with pytest.raises(BearingLabError, match="seal"):
        Scenario(**settings)
