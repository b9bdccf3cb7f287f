import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline

from bearinglab.datasets.cwru import Cwru
from bearinglab.domain.errors import BearingLabError
from bearinglab.dsp import sifting
from bearinglab.dsp.resample import resample
from bearinglab.dsp.sifting import decompose
from bearinglab.features.emd import CeemdanEnergies, EemdEnergies, EmdEnergies

SAMPLE = np.arange(1024)
ENSEMBLES = [EemdEnergies, CeemdanEnergies]
seeds = st.integers(0, 10_000)


def noise(seed, n=512):
    return np.random.default_rng(seed).standard_normal(n)


def tone(period):
    return np.sin(2 * np.pi * SAMPLE / period)


@pytest.mark.parametrize("fault", ["healthy", "inner", "ball", "outer"])
def test_energies_agree_with_emd_signal_on_real_windows(cwru, fault):
    (recording,) = Cwru(faults=[fault], diameters_mil=[7]).recordings()
    samples = resample(recording.samples, from_hz=recording.rate_hz, to_hz=12000)
    windows = samples[: 14 * 4096].reshape(14, 4096)
    ours = EmdEnergies().transform(windows)
    reference = EmdEnergies(sifter="emd_signal").transform(windows)
    np.testing.assert_allclose(np.median(ours, axis=0), np.median(reference, axis=0), rtol=0.02)


@given(seeds)
def test_one_sifting_removes_the_mean_of_two_cubic_splines(seed):
    x = noise(seed, len(SAMPLE))
    turns = np.diff(np.sign(np.diff(x)))
    extrema = [np.flatnonzero(turns == turn) + 1 for turn in (-2, 2)]
    mean = np.mean([CubicSpline(at, x[at])(SAMPLE) for at in extrema], axis=0)
    residue = decompose(x, max_imfs=1, siftings=1)[-1]
    np.testing.assert_allclose(residue[100:-100], mean[100:-100], atol=1e-9)


@given(seeds, st.integers(16, 512))
def test_both_ends_are_treated_alike(seed, n):
    x = noise(seed, n)
    backwards = decompose(x[::-1], max_imfs=4)[:, ::-1]
    np.testing.assert_allclose(backwards, decompose(x, max_imfs=4), atol=1e-9)


@given(seeds, st.sampled_from([9.81, -1, 1e-6, 1e-200, 1e200]), st.booleans())
def test_imfs_are_the_same_in_any_unit(seed, scale, quantised):
    x = np.round(2 * noise(seed)) if quantised else noise(seed)
    scaled = decompose(x * scale, max_imfs=5) / scale
    np.testing.assert_allclose(scaled, decompose(x, max_imfs=5), atol=1e-9)


@given(st.lists(st.tuples(st.integers(-32768, 32767), st.integers(1, 9)), max_size=40))
def test_imfs_and_residue_rebuild_any_staircase(steps):
    x = np.array([level for level, length in steps for _ in range(length)], dtype=np.int16)
    np.testing.assert_allclose(decompose(x, max_imfs=8).sum(axis=0), x, atol=1e-8)


@pytest.mark.parametrize("x", [[], [1], [1, 2], [0, 1, 0, 1], np.full(99, 0.1), SAMPLE // 7])
def test_a_signal_with_too_few_extrema_is_all_residue(x):
    assert np.array_equal(decompose(x, max_imfs=3), [x])


def test_a_square_wave_is_one_imf_and_its_offset():
    square = np.sign(tone(50) + 0.01)
    imf, residue = decompose(0.3 * square + 0.1, max_imfs=5)
    np.testing.assert_allclose(imf, 0.3 * square)
    np.testing.assert_allclose(residue, 0.1)


def test_a_flat_top_peaks_at_its_middle():
    x = np.repeat(noise(0, 100), 5)
    backwards = decompose(x[::-1], max_imfs=1)[:, ::-1]
    np.testing.assert_allclose(backwards, decompose(x, max_imfs=1), atol=1e-9)


def test_every_kind_of_input_shares_one_compiled_kernel():
    for x in (noise(0).astype(np.float32), noise(0)[::2], SAMPLE % 5):
        decompose(x, max_imfs=2, siftings=np.int32(3))
    assert len(sifting._sift.signatures) == 1


@pytest.mark.parametrize("x", [[0, np.nan, 1], [0, np.inf], np.zeros((2, 9))])
def test_a_signal_that_cannot_be_sifted_is_refused(x):
    with pytest.raises(BearingLabError, match="one row of finite samples"):
        decompose(x, max_imfs=2)


@pytest.mark.parametrize("ensemble", ENSEMBLES)
def test_an_ensemble_depends_on_its_seed_and_not_on_units(ensemble):
    window = noise(0)[None]
    row = ensemble(trials=5).transform(window)
    assert np.array_equal(ensemble(trials=5).transform(window), row)
    assert not np.allclose(ensemble(trials=5, seed=1).transform(window), row)
    np.testing.assert_allclose(ensemble(trials=5).transform(window * 1e-6) * 1e12, row)


@pytest.mark.parametrize("ensemble", ENSEMBLES)
def test_an_ensemble_separates_two_tones(ensemble):
    energies = ensemble(n_imfs=6, trials=20).transform([2 * tone(4.3) + tone(45)])[0]
    assert energies[0] == pytest.approx(2, rel=0.1)
    assert energies[1] < 0.02
    assert energies[2:].max() > 0.2


@pytest.mark.parametrize(
    ("extractor", "setting"),
    [
        (EmdEnergies(sifter="pyemd"), "sifter"),
        (EmdEnergies(siftings=0), "siftings"),
        (EemdEnergies(trials=0), "trials"),
        (EemdEnergies(seed=None), "seed"),
        (CeemdanEnergies(seed=2**32), "seed"),
        (CeemdanEnergies(noise=0), "noise"),
    ],
)
def test_a_bad_setting_is_named(extractor, setting):
    with pytest.raises(BearingLabError, match=f"features.{setting} is"):
        extractor.check(4096, None)
