import pytest
from helpers import composed, noise, surveyed

from bearinglab import run
from bearinglab.config.build import build_part


@pytest.mark.slow
def test_the_active_learning_paper(cwru):
    result = run("experiment=al_forest")
    assert "400 windows" in result.report and "samples (100% of them)" in result.report
    active = result.tables["curves"].query("arm == 'active'")
    assert active.repeat.nunique() == 20
    assert active.groupby("labels").confident_accuracy.mean()[range(50, 101, 10)].min() >= 0.95
    assert result.metrics["gain/confident_accuracy_low"] > 0


@pytest.mark.slow
def test_the_naive_bayes_paper(cwru):
    metrics = run("experiment=naive_bayes", "repeats=3").metrics
    assert metrics["accuracy"] >= 0.94
    assert metrics["unit_rms_nb/accuracy"] < 0.35
    assert {f"svm{kind}/accuracy" for kind in ("", "_fractal", "_wavelet_packet")} < set(metrics)


def test_the_naive_bayes_papers_twenty_records_give_878_windows(cwru):
    config = composed("experiment=naive_bayes", "dataset.healthy_loads_hp=[0,1,2,3]")
    assert len(build_part(config, "dataset").records()) == 20
    # Records 98-100 are stood in for by noise of their lengths.
    stand_ins = [noise(f"{n}", n=n, rate_hz=48000) for n in (483903, 485063, 485643)]
    available = list(build_part(composed("experiment=naive_bayes"), "dataset").recordings())
    assert len(surveyed(available + stand_ins, rate_hz=config.window.rate_hz).windows) == 878
