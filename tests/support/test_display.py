"""Tables and progress."""

import io
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bearinglab.reports.tables import text_table
from bearinglab.support.progress import progress, showing_progress, working


class Terminal(io.StringIO):
    def isatty(self):
        return True


def drawn(stream, monkeypatch, wanted):
    monkeypatch.delenv("BEARINGLAB_QUIET", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setattr(sys, "stderr", stream)
    with showing_progress(wanted), working("Judging"):
        assert list(progress("[/red]pump\x07", "files", "abc")) == ["a", "b", "c"]
    return stream.getvalue()


def test_a_terminal_gets_bars_with_names_as_text(monkeypatch):
    text = drawn(Terminal(), monkeypatch, wanted=True)
    assert "Judging" in text and r"[/red]pump\x07" in text and "/3 files" in text


@pytest.mark.parametrize(("stream", "wanted"), [(io.StringIO, True), (Terminal, False)])
def test_nothing_is_drawn_in_a_file_or_unasked(stream, wanted, monkeypatch):
    assert drawn(stream(), monkeypatch, wanted) == ""


@given(
    st.lists(st.sampled_from(["[red]", "[/x]", ":smile:", "a b" * 200, "漢", "\\["]), min_size=1)
)
def test_cells_stay_whole_and_on_their_row(cells):
    lines = text_table(["name", "n"], [[cell, 1] for cell in cells]).split("\n")
    assert [line.removesuffix("1").rstrip() for line in lines[2:]] == cells


def test_wide_characters_line_up():
    assert text_table(["a", "b"], [["漢字", 1]]) == "a     b\n----  -\n漢字  1"
