"""Driving the labelling page. Its clock stands still, except that `idle` moves it on."""

import pytest
from label_helpers import CLASSES
from playwright.sync_api import expect

expect.set_options(timeout=30_000)
PLOTTED = "async (name) => (await import('/static/signal.js')).plots[name].plot.data"


@pytest.fixture(autouse=True)
def stays_at_home(page):
    """No script fails, and nothing is asked of another host."""
    problems, home = [], ("http://127.0.0.1:", "blob:http://127.0.0.1:")
    page.context.add_init_script("window.nowMs = 0; performance.now = () => nowMs")
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda r: r.url.startswith(home) or problems.append(r.url))
    page.on("console", lambda m: "Content Security Policy" in m.text and problems.append(m.text))
    yield
    assert problems == []


def idle(page, then_ms=1000):
    page.wait_for_selector("body[aria-busy=false]")
    page.evaluate(f"nowMs += {then_ms}")


def visit(page, url):
    page.goto(url)
    idle(page)


def press(page, *keys, gap_ms=1000):
    for key in keys:
        page.keyboard.press(key)
        idle(page, gap_ms)


def click(page, selector):
    page.click(selector)
    idle(page)


def enter(page, key, text):
    press(page, key)
    page.keyboard.insert_text(text)
    press(page, "Enter", "Escape")


def shown(page):
    return page.inner_text("#name")


def answer_truly(page, truth):
    name = shown(page)
    press(page, str(1 + CLASSES.index(truth[name])))
    return name
