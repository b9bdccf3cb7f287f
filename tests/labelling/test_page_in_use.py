"""The labelling page as an analyst meets it: in haste, in a small window, with a tab left open."""

import json
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import requests
from helpers import bearinglab, free_port
from label_helpers import by_name, labelling, opened, pumps, served, simulated, tell, write_wav
from page_helpers import PLOTTED, click, enter, idle, press, shown, visit
from page_helpers import stays_at_home as stays_at_home
from playwright.sync_api import expect

# Whether all of an element's text is on top and inside the window, or only its last letter.
IN_SIGHT = """(element, onlyEnd) => {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const text = texts.nextNode(), range = document.createRange();
  return [...(onlyEnd ? [] : [0]), text.length - 1].every((index) => {
    range.setStart(text, index);
    range.setEnd(text, index + 1);
    const { x, y, width, height } = range.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });
}"""
SPILLING = """() => [...document.querySelectorAll("html, header, main, aside, .card, button")]
  .filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.outerHTML)"""


def kinds(session):
    return [event.kind for event in session.log.events()[1:]]


@pytest.mark.parametrize("known", [{"rpm": 1750, "bearing_type": "6205"}, {}])
def test_all_channels_show_with_the_finding_and_speed_of_diagnose(page, known):
    inner = next(each.samples for each in simulated() if each.label == "inner")
    noise = np.random.default_rng(0).standard_normal(len(inner))
    write_wav("pumps/axes.wav", np.column_stack([noise, inner, np.zeros_like(noise)]))
    flags = ["--rpm=1750", "--bearing=6205"] if known else []
    (said,) = json.loads(bearinglab("diagnose", "pumps", "--channel=all", *flags, "--json"))
    with opened(signal=known | {"channel": "all"}) as session, served(session) as url:
        visit(page, url)
        status, _, parts = page.inner_text("#verdict").partition(": ")
        assert (status, parts) == (said["status"].replace("_", " "), " + ".join(said["faults"]))
        assert page.inner_text("#grounds") == said["reason"]
        assert f"{said['families'][0]['frequency_hz']:.1f}" in page.inner_text("#families")
        speed = f"{said['rpm']:.0f} rpm (measured)" if said["rpm"] else "speed unknown"
        assert speed in page.inner_text("#facts")
        assert parts == "inner" or not known
        for samples in (inner, noise, inner):  # it opens on the damage; the dead one is left out
            assert max(page.evaluate(PLOTTED, "waveform")[1]) == pytest.approx(samples.max())
            press(page, "v")


def test_a_tab_from_another_folder_is_told_to_reload_and_changes_nothing(page):
    port = free_port()
    for folder in ("pumps", "fans"):  # the same samples, so that every id matches
        pumps(3, folder)
    with opened() as session, served(session, port) as url:
        visit(page, url)
        press(page, "1")
    with opened("fans") as session, served(session, port):
        tell(session, "p00.wav", "outer")
        for key in "u2se":
            press(page, key)
            assert "Reload" in page.inner_text("#error")
        enter(page, "c", "cage")
        unnamed = requests.post(f"{url}api/undo", json={"event": 2}, headers={"Origin": url[:-1]})
        assert unnamed.status_code == 409
        assert kinds(session) == ["label"] and not Path("fans/.bearinglab/labels.csv").exists()
        visit(page, url)
        press(page, "u")
        assert by_name(session) == {}


def test_typing_and_quick_keys_answer_for_nothing_unseen(page):
    pumps(5)
    with opened() as session, served(session) as url:
        visit(page, url)
        press(page, "c", "x", "Enter", "1", "Escape", "n", "a", "Enter", *"s12")
        assert kinds(session) == ["class", "note"] and page.input_value("#note") == "s12"
        page.fill("#note", "")
        press(page, "Escape", *"21s3412", gap_ms=150)
        assert list(session.answers.values()) == ["inner"]
        assert "Too quick" in page.inner_text("#message")
        idle(page)
        press(page, "3")
        assert list(session.answers.values()) == ["inner", "outer"]


def test_a_draft_is_never_saved_unannounced_and_a_note_can_be_corrected(page):
    pumps(4)
    with opened() as session, served(session) as url:
        visit(page, url)
        press(page, "1")
        second = shown(page)
        page.fill("#note", "rattels")
        press(page, "Escape", "e", "Escape", "u")
        assert kinds(session) == ["label", "undo"] and page.input_value("#note") == ""
        assert f"{second} is not saved" in page.inner_text("#message")
        press(page, "1")
        assert (shown(page), page.input_value("#note")) == (second, "rattels")
        press(page, "2")
        assert "with the note" in page.inner_text("#message")
        press(page, "u")
        assert second not in by_name(session) and page.inner_text("#notes span") == "rattels"

        click(page, "#notes :text('Correct')")
        page.fill("#notes input", "rattles")
        press(page, "Enter", "3", "Backspace")
        click(page, "#notes :text('Remove')")
        assert page.locator("#notes li").count() == 0
        press(page, "Escape", "u")
        assert second not in by_name(session) and page.inner_text("#notes span") == "rattles"


def test_classes_are_renamed_merged_removed_and_brought_back(page):
    pumps(4)
    with opened() as session, served(session) as url:
        for name, label in zip(session.names, session.classes, strict=True):
            tell(session, name, label)
        before = by_name(session)
        visit(page, url)
        press(page, "m")
        for name, new in {"healthy": "<b>gut", "ball": "inner", "inner": "OUTER"}.items():
            page.fill(f"[aria-label='Name of {name}']", new)
            press(page, "Enter")
        assert "There is a class outer" in page.inner_text("dialog #error")
        assert "no fault" in page.inner_text("#class-list form >> nth=0")
        click(page, "#class-list :text('Remove') >> nth=2")
        press(page, "Escape")
        assert page.locator("#classes span").all_inner_texts() == ["<b>gut", "inner"]
        assert session.labels == {0: "<b>gut", 1: "inner", 3: "inner"}
        press(page, "u", "u", "u")
        assert by_name(session) == before and page.locator("#classes button").count() == 4


@pytest.mark.parametrize("width", [1280, 420])
def test_errors_readouts_and_long_names_stay_in_sight(page, width):
    samples = 0.01 * np.random.default_rng(0).standard_normal((2, 24_000))
    samples += 0.261 * np.sin(2 * np.pi * 1500 * np.arange(24_000) / 12_000)
    for number, each in enumerate(samples):
        write_wav(f"pumps/{'drive_end_' * 18}{number}.wav", each)
    classes = [f"{'Außenring' * 6}{number}" for number in range(9)]
    page.set_viewport_size({"width": width, "height": 640})
    with opened(classes=classes) as session, served(session) as url:
        visit(page, url)
        press(page, "1")
        for selector in ("#name", "#classes span >> nth=8", "#recent bdi", "#recent .quiet"):
            page.locator(selector).scroll_into_view_if_needed()
            assert page.locator(selector).evaluate(IN_SIGHT, True), selector
        assert page.evaluate(SPILLING) == []

        page.locator("#spectrum").scroll_into_view_if_needed()
        box = page.locator("#spectrum .u-over").bounding_box()
        page.mouse.move(box["x"] + box["width"] / 4 + 3, box["y"] + box["height"] / 2)
        expect(page.locator("#spectrum output")).to_contain_text("1500 Hz: 0.26")
        assert page.locator("#spectrum output").evaluate(IN_SIGHT)

        page.locator("#undo").scroll_into_view_if_needed()
        enter(page, "c", " ")
        assert page.locator("#error").evaluate(IN_SIGHT)


def test_a_hung_server_shows_and_a_closing_terminal_exports(page, store):
    pumps(3)
    with labelling("pumps", "--port=0") as server:
        visit(page, server.url)
        page.clock.install()
        server.send_signal(signal.SIGSTOP)
        page.keyboard.press("p")
        page.keyboard.press("2")
        page.clock.fast_forward(3100)
        assert "does not answer" in page.inner_text("#waiting:visible")
        assert page.locator("#error").is_hidden()
        server.send_signal(signal.SIGCONT)
        expect(page.locator("#waiting")).to_be_hidden()
        expect(page.locator("#progress")).to_have_text("1 of 3 labelled")
        server.send_signal(signal.SIGHUP)
        assert server.wait() == 0, server.log.read_text()
    assert pd.read_csv("pumps/.bearinglab/labels.csv")["label"].tolist() == ["inner"]
    page.keyboard.press("p")
    expect(page.locator("#error")).to_contain_text("The server does not answer")
