"""The report that `diagnose` and `trend` write."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from bearinglab import trend
from bearinglab.datasets.files import Entry
from bearinglab.datasets.simulated_history import History
from bearinglab.domain.diagnosis import Diagnosis
from bearinglab.domain.recording import Recording
from bearinglab.monitoring.report import write_trend_report
from bearinglab.reports.condition.content import About, Chart, Row
from bearinglab.reports.condition.diagnoses import write_diagnosis_report
from bearinglab.reports.condition.machines import MOST_PLOTTED, merged, rows_to_plot
from bearinglab.reports.condition.page import write_report
from bearinglab.reports.pages import is_page

REPORT = Path("report.html")
HOSTILE = "</script><img src=x onerror=alert(1)>"


def said(file, fault=None, day=None, **known):
    status, faults = ("fault", [fault]) if fault else ("no_evidence", [])
    time = day and datetime(2026, 3, day, tzinfo=UTC)
    return Diagnosis(file, fault or "none", status=status, faults=faults, time=time, **known)


def machine_rows(*results):
    entries = [Entry(Path(each.file), each.file) for each in results]
    write_diagnosis_report(results, entries, REPORT, About())
    table = REPORT.read_text(encoding="utf-8").split("<tbody>")[1].split("</tbody>")[0]
    return [" ".join(re.sub("<.*?>", " ", row).split()) for row in table.split("</tr>")[:-1]]


def test_axes_merge_and_the_worst_machine_comes_first():
    axes = [said("b.wav", "outer", channel="x"), said("b.wav", "outer", channel="y")]
    rows = machine_rows(said("a.wav"), said("b.wav", channel="z"), *axes, said("c", alarm="danger"))
    assert [row.split()[0] for row in rows] == ["c", "b.wav", "a.wav"]
    assert "Outer race damage at x, y Plan to replace" in rows[1]
    assert is_page(REPORT) and "nothing explains" not in REPORT.read_text(encoding="utf-8")


def test_a_point_is_as_its_latest_recording_and_a_fault_dates_from_its_unbroken_run():
    courses = {"fan": ["outer", None, "outer", "outer"], "pump": ["inner", "inner", None]}
    fan, pump = machine_rows(
        *(
            said(f"{machine}{day}", fault, day, machine=machine, point="DE")
            for machine, faults in courses.items()
            for day, fault in enumerate(faults, 1)
        )
    )
    assert "fault Outer race damage at DE 2026-03-03" in fan
    assert "no evidence" in pump and "Earlier: inner race damage, last on 2026-03-02" in pump


def test_a_later_recording_from_an_unknown_point_hides_no_fault():
    (row,) = machine_rows(said("a", "outer", 1, machine="fan"), said("b", None, 9, machine="fan"))
    assert "fault Outer race damage" in row


def test_one_machine_does_not_take_all_plots():
    rows = [Row("fan", str(number), "danger", "", read=print) for number in range(100)]
    plotted = rows_to_plot(merged([*rows, Row("pump", "late", "suspect", "", read=print)]))
    assert len(plotted) == MOST_PLOTTED and plotted[-1].machine == "pump"


@pytest.mark.slow
def test_in_a_browser(page):
    tone = 0.26 * np.sin(2 * np.pi * 3000 * np.arange(24000) / 12000)
    recording = Recording(name=HOSTILE, samples=tone, rate_hz=12000, shaft_rpm=1800)
    chart = Chart(np.array([np.nan, 0, 9]), np.full(3, 4.0), np.full(3, 8.0), events={HOSTILE: 2})
    rows = [Row(f"fan {number}", f"fan {number}", "normal", "No change") for number in range(150)]
    rows.append(Row(HOSTILE, HOSTILE, "danger", "", chart=chart, read=lambda: (recording, None)))
    write_report(rows, REPORT, About([HOSTILE]), title="Report", unit="point")
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda r: r.url.endswith(REPORT.name) or problems.append(r.url))
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(REPORT.absolute().as_uri())

    shown = page.locator("#machines tbody tr:not(.off) th")
    assert (shown.count(), shown.first.inner_text()) == (100, HOSTILE)
    page.fill("#machines input", "fan 149")
    assert shown.all_inner_texts() == ["fan 149"]

    page.locator(".spectrum").scroll_into_view_if_needed()
    area = page.locator(".spectrum .u-over")
    area.click(position={"x": area.bounding_box()["width"] / 2 + 3, "y": 50})
    expect(page.locator(".spectrum output")).to_contain_text("3000 Hz")
    readout = page.locator(".spectrum output").inner_text()
    assert float(readout.split(": ")[1]) == pytest.approx(0.26, rel=0.01)
    page.check(".spectrum [name=orders]")
    page.check(".spectrum [name=sidebands]")
    assert page.inner_text(".spectrum .cursor") == "cursor 100× ± 1×"
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    page.emulate_media(media="print")
    assert page.locator("#machines tbody tr:visible").count() == len(rows)
    assert (page.locator("canvas").count(), page.locator("img").count(), problems) == (4, 0, [])


def test_a_trend_is_reported_with_its_onset_and_limits():
    lines = ["file,machine,point,time,rpm"]
    for each in History(fault="outer", count=30, seconds=0.5).recordings():
        np.save(each.name, each.samples)
        lines.append(f"{each.name}.npy,pump,DE,{each.time.isoformat()},{each.shaft_rpm}")
    Path("manifest.csv").write_text("\n".join(lines))
    trends = trend("manifest.csv", rate_hz=12000)
    write_trend_report(trends, REPORT, About())
    text = REPORT.read_text(encoding="utf-8")
    assert f"<td>{trends[0].onset_time:%Y-%m-%d %H:%M}<td>" in text
    (evidence,) = json.loads(re.search('id="numbers">(.*?)</script>', text)[1])
    _, levels, _, danger = evidence["chart"]["data"]
    assert levels[-1] == pytest.approx(trends[0].level_db, abs=0.1)
    assert danger[-1] == pytest.approx(trends[0].history.danger_db[-1], abs=0.1)
