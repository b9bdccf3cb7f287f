"""The labelling page in Chromium."""

import json
import os
import shutil
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import all_runs, bearinglab, free_port
from label_helpers import (
    CLASSES,
    answer_queries,
    by_name,
    labelling,
    opened,
    pumps,
    served,
    tell,
    write_wav,
)
from page_helpers import PLOTTED, answer_truly, enter, idle, press, shown, visit
from page_helpers import stays_at_home as stays_at_home
from playwright.sync_api import expect

from bearinglab.datasets.cwru_catalogue import catalogue


@pytest.mark.slow
def test_every_action_has_a_key_and_markup_stays_text(page):
    pumps(3)
    for path in list(Path("pumps").iterdir()):
        path.rename(path.with_name(f"<img src=x> {path.name}"))
    Path("pumps/<img src=y>.wav").write_bytes(b"RIFF")
    with opened() as session, served(session) as url:
        visit(page, url)
        first = shown(page)
        assert first.startswith("<img src=x>")
        assert session.query.reason in page.inner_text("#reason")
        assert "<img src=y>.wav" in page.text_content("#notices")
        enter(page, "n", "<img src=z> 1s")
        assert page.inner_text("#notes span") == "<img src=z> 1s"
        press(page, "s")
        assert by_name(session) == {first: None} and shown(page) != first
        press(page, "u")
        assert by_name(session) == {} and shown(page) == first
        enter(page, "c", "<img src=c>")
        press(page, "5")
        second = shown(page)
        page.fill("#note", "typed, not entered")
        page.click("#classes button:has-text('inner')")
        idle(page)
        assert by_name(session) == {first: "<img src=c>", second: "inner"}
        digest = session.collection.digests[session.names.index(second)]
        assert session.ledger.notes(digest) == ["typed, not entered"]

        page.click("#recent button >> nth=1")
        idle(page)
        assert (shown(page), page.inner_text("#status")) == (first, "<img src=c>")
        press(page, "3", "1")
        assert by_name(session)[first] == "outer"
        expect(page.locator("#finished")).to_be_visible()
        press(page, "l", "Escape", "e")
        assert "bearinglab diagnose FILE --model" in page.inner_text("#exported")
        assert page.locator("img").count() == 1  # the logo


@pytest.mark.slow
def test_the_guess_waits_to_be_asked_for_and_a_slip_is_doubted(page):
    truth = pumps()
    with opened() as session, served(session) as url:
        answer_queries(session, truth, 16)
        slip = next(name for name, label in by_name(session).items() if label == "inner")
        tell(session, slip, "outer")
        visit(page, url)
        assert not any(name in page.inner_text("#recording .row >> nth=1") for name in CLASSES)
        press(page, "g")
        assert page.inner_text("#guess").startswith(truth[shown(page)])
        answer_truly(page, truth)
        expect(page.locator("#guess")).to_be_hidden()
        answer_truly(page, truth)
        assert [event.saw_guess for event in session.log.events()[-2:]] == [True, False]

        page.click(f"#doubts button:has-text('{slip}')")
        idle(page)
        press(page, "2")
        expect(page.locator("#doubts li")).to_have_count(0)
        assert by_name(session)[slip] == "inner"

        press(page, "l")
        expect(page.get_by_role("columnheader", name="Predicted")).to_be_hidden()
        page.check("#predictions")
        page.fill("#filter", left := shown(page))
        expect(page.locator("#listing td")).to_contain_text([left, "", truth[left], "%"])


@pytest.mark.slow
def test_a_long_waveform_zooms_to_single_samples_and_plays(page):
    samples = np.random.default_rng(0).standard_normal(120 * 12_000).astype(np.float32)
    samples[700_001] = 50
    write_wav("pumps/long.wav", samples)
    with opened() as session, served(session) as url:
        visit(page, url)
        assert "inner BPFI 16" in page.inner_text("#marks")
        assert max(page.evaluate(PLOTTED, "waveform")[1]) == 50
        box = page.locator("#waveform .u-over").bounding_box()
        for _ in range(3):
            page.mouse.move(box["x"] + 500, box["y"] + 30)
            page.mouse.down()
            page.mouse.move(box["x"] + 520, box["y"] + 30, steps=2)
            with page.expect_response("**/waveform?*"):
                page.mouse.up()
        while len((plotted := page.evaluate(PLOTTED, "waveform"))[0]) > 20:
            page.wait_for_timeout(10)
        indices = np.rint(np.array(plotted[0]) * 12_000).astype(int)
        assert set(np.diff(indices)) == {1} and plotted[1] == samples[indices].tolist()
        with page.expect_response(f"**/waveform?start=0&stop={len(samples)}*"):
            page.dblclick("#waveform .u-over")

        page.check("#spectrum [name=dB]")
        assert max(page.evaluate(PLOTTED, "spectrum")[1]) < 0
        press(page, "p")
        while not page.evaluate("document.querySelector('audio').currentTime"):
            expect(page.locator("#error")).to_be_hidden()
        press(page, "p")
        assert page.evaluate("document.querySelector('audio').paused")


@pytest.mark.slow
def test_double_clicks_held_keys_reloads_and_two_tabs_lose_and_duplicate_nothing(page):
    pumps(8)
    with opened() as session, served(session) as url:
        visit(page, url)
        page.hover("#classes button >> nth=1")
        for click_count in (1, 2):  # slow enough for the next recording to arrive in between
            page.mouse.down(click_count=click_count)
            page.mouse.up(click_count=click_count)
            idle(page)
        for _ in range(3):
            page.keyboard.down("3")
            idle(page)
        page.keyboard.up("3")
        assert list(session.answers.values()) == ["inner", "outer"]

        contested = shown(page)
        visit(page, url)
        other = page.context.new_page()
        visit(other, url)
        assert shown(page) == shown(other) == contested
        press(page, "1")
        press(other, "4")
        assert "labelled healthy in another tab" in other.inner_text("#error")
        assert (shown(other), by_name(session)[contested]) == (contested, "healthy")
        press(other, "4")
        press(other, "2")
        press(page, "2")
        assert shown(page) == shown(other)
        logged = [event.text for event in session.log.events()[1:]]
        assert logged == ["inner", "outer", "healthy", "ball", "inner"]


@pytest.mark.slow
def test_an_open_page_carries_on_after_the_server_is_killed(page, store):
    truth, arguments = pumps(8), ("pumps", f"--port={free_port()}")
    with labelling(*arguments) as server:
        assert "Using features=spectrum" in server.log.read_text()
        visit(page, server.url)
        answered = [answer_truly(page, truth) for _ in range(3)]
        server.kill()
        server.wait()
    unsaved = answer_truly(page, truth)
    assert "may not have been saved" in page.inner_text("#error")
    with labelling(*arguments) as server:
        assert answer_truly(page, truth) == unsaved
        assert page.inner_text("#progress") == "4 of 8 labelled"
        server.send_signal(signal.SIGINT)
        assert server.wait() == 0, server.log.read_text()
        assert "--model" in server.log.read_text()
    table = pd.read_csv("pumps/.bearinglab/labels.csv")
    assert dict(zip(table["file"], table["label"], strict=True)) == {
        f"../{name}": truth[name] for name in [*answered, unsaved]
    }
    killed, finished = all_runs()
    assert (killed.info.status, finished.info.status) == ("KILLED", "FINISHED")
    assert finished.data.metrics["labels"] == 4
    assert finished.data.params["features._target_"].endswith("SpectrumBands")


@pytest.mark.slow
def test_real_recordings_go_from_no_labels_to_a_working_model(page, cwru, store):
    """The catalogue gives the answers. BEARINGLAB_SCREENSHOT names a file for the docs' picture."""
    drive_end = [r for r in catalogue() if r.end == "drive" and r.rate_hz == 12_000]
    records = [r for r in [catalogue()[0], *drive_end] if r.diameter_mil < 28]
    truth = {record.file_name: record.fault for record in records}
    Path("rig").mkdir()
    for name in truth:
        shutil.copy(cwru / name, "rig")
    rates = "".join(f"{record.file_name},{record.rate_hz}\n" for record in records)
    Path("rig/manifest.csv").write_text("file,rate_hz\n" + rates)
    flags, picture = ("--bearing=6205", "--channel=DE"), os.environ.get("BEARINGLAB_SCREENSHOT")
    with labelling("rig", *flags, "--port=0") as server:
        visit(page, server.url)
        while page.inner_text("#advice strong") == "Keep going":
            is_plain = page.text_content("#verdict") == "fault: outer"
            if picture and page.locator("#recent li").count() > 5 and is_plain:
                photograph(page, picture)
                picture = None
            answer_truly(page, truth)
        press(page, "e")
        model = page.inner_text("#exported dt:text-is('Model') + dd")

    table = pd.read_csv("rig/.bearinglab/predictions.csv", index_col="recording")
    rest = table[table["status"] == "open"]
    right = rest["predicted"] == rest.index.map(truth)
    print(f"{len(table) - len(rest)} answers; {right.sum()} of the other {len(rest)} are right")
    assert len(rest) >= 20 and right.mean() >= 0.9
    files = [f"rig/{name}" for name in rest.index[::8]]
    printed = bearinglab("diagnose", *files, *flags, "--rate=12000", "--model", model, "--json")
    assert [each["verdict"] for each in json.loads(printed)] == list(rest["predicted"][::8])
    assert store.client.list_artifacts(all_runs()[0].info.run_id, "model")


def photograph(page, path):
    press(page, "g")
    page.wait_for_timeout(2000)
    page.screenshot(path=path)
