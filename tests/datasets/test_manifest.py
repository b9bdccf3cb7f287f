from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bearinglab.datasets import manifest_sheet
from bearinglab.datasets.files import Entry, Files, manifest_table
from bearinglab.domain.bearing import SKF_6205, FaultOrders
from bearinglab.domain.errors import BearingLabError
from bearinglab.reports.tables import write_csv

CLEAN = "file,rate_hz,rpm,label\nsüd/a.wav,25600,1797.5,Käfig\nb.wav,12000,1500,inner\n"


@pytest.fixture(autouse=True)
def recordings(in_empty_folder):
    Path("süd").mkdir()
    for name in ("süd/a.wav", "b.wav", "=c.wav"):
        Path(name).touch()


def entries(text, encoding="utf-8"):
    Path("m.csv").write_bytes(text.encode(encoding))
    return Files("m.csv").entries()


def problems(text):
    with pytest.raises(BearingLabError) as error:
        entries(text)
    return str(error.value)


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "Rig 2;;;\r\n\r\nFile Name;Sampling rate;Speed [1/min];CLASS;note\r\n"
        ".\\süd\\a.wav;25,6 kHz;1.797,5; Käfig ;x, y\r\n;;;\r\nb.wav;12.000;1500;Inner\r\n",
        "label\tpath\tfs (kHz)\trpm\nKäfig\tsüd/a.wav\t25.6\t1797.5\ninner\tb.wav\t12\t25 Hz",
        "file,rate,rpm,label\n,kHz,rpm,\nsüd/a.wav,25.6,1797.5,Käfig\nb.wav,12,1500,inner\n",
    ],
)
def test_a_manifest_reads_the_same_however_it_was_saved(text, encoding):
    assert entries(text, encoding) == entries(CLEAN)
    first = entries(CLEAN)[0]
    assert (first.name, first.rate_hz, first.shaft_rpm) == ("süd/a.wav", 25600, 1797.5)


def test_a_workbook_with_a_title_and_merged_cells():
    header = ["File", "Channel", "RPM", "Bearing", "Label"]
    book = workbook(["Rig 2"], header, ["süd/a.wav", 0, 1.125, 6205, "x"], ["b.wav", 1, 1500])
    book.active.merge_cells("E3:E4")
    book.save("manifest.xlsx")
    first, second = Files(".").entries()
    assert (first.channel, first.shaft_rpm, first.orders) == ("0", 1.125, SKF_6205)
    assert (second.label, second.row) == ("x", 4)
    book.copy_worksheet(book.active)
    book.save("manifest.xlsx")
    with pytest.raises(BearingLabError, match="each of the sheets"):
        Files(".").entries()


def test_every_problem_is_reported_at_once_by_row():
    message = problems(
        "title\nfile;rate;rpm;bearing_type\nb.wav;12;1,797;6308\n\ngone.wav;12;-5\nb.wav\n;12000\n"
    )
    for expected in (
        "Rows 3, 5: rate is '12'",
        "Row 3: rpm '1,797' could mean 1.797 or 1797",
        "Row 3: Bearing '6308' is not in the catalogue",
        "Row 5: There is no file 'gone.wav'",
        "Row 5: rpm is '-5'",
        "Row 6: It repeats the file and channel of row 3",
        "Row 7: It names no file",
    ):
        assert expected in message


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "no column called 'file'"),
        ("file,label\n", "lists no recordings"),
        ("file,rpm\nb.wav,1797,5\n", "more cells than the header"),
        ('file,note\nb.wav,"loud\nsüd/a.wav,\n', "stray quotation mark"),
        ("file,class,fault\nb.wav,a,b\n", "'class' and 'fault' mean the same"),
        ("file,lable\nb.wav,a\n", "Did you mean 'label'"),
        ("file,speed (rad/s)\nb.wav,157\n", "unknown unit"),
        ("file,bearing\nb.wav,6205-1\n", "Rename it bearing_type or bearing_id"),
        ("file,bearing\nb.wav,6308\n", "Rename it bearing_type or bearing_id"),
    ],
)
def test_what_is_unclear_is_refused(text, expected):
    assert expected in problems(text)


def test_a_column_called_bearing_is_told_by_its_values():
    (typed,), (named,) = (entries(f"file,bearing\nb.wav,{v}\n") for v in ("SKF 6205-2RS", "K001"))
    assert (typed.orders, typed.bearing) == (SKF_6205, None)
    assert (named.orders, named.bearing) == (None, "K001")


def test_orders_in_four_columns():
    (entry,) = entries("file;BPFO;BPFI;BSF;FTF\nb.wav;3,245;4,755;2,555;0,406\n")
    assert entry.orders == FaultOrders(bpfi=4.755, bpfo=3.245, bsf=2.555, ftf=0.406)


def test_case_and_spaces_make_no_new_class_or_bearing():
    rows = ["1,Cage  crack,B1", "2, cage crack ,b1", "3,INNER,B2", "4,n/a,"]
    found = entries("file,channel,label,bearing_id\n" + "".join(f"b.wav,{r}\n" for r in rows))
    assert [each.label for each in found] == ["cage crack", "cage crack", "inner", None]
    assert [each.bearing for each in found] == ["b1", "b1", "B2", None]
    assert [each.name for each in found] == ["b.wav:1", "b.wav:2", "b.wav:3", "b.wav:4"]


@pytest.mark.parametrize("name", ["m.csv", "m.xlsx"])
def test_binary_and_oversized_files_are_refused(name, monkeypatch):
    Path(name).write_bytes(bytes(range(256)) * 8)
    with pytest.raises(BearingLabError, match=name):
        Files(name).entries()
    monkeypatch.setattr(manifest_sheet, "MOST_BYTES", 1000)
    with pytest.raises(BearingLabError, match="the limit"):
        Files(name).entries()


words = st.text("ab1=+-@',;\"äß軸é°€?", min_size=1, max_size=6)
texts = st.none() | st.sampled_from(["-1 load", "n/a", "-", "'=x"]) | words


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    label=texts,
    bearing=texts,
    load=texts,
    channel=texts,
    rate_hz=st.none() | st.just(512.125) | st.floats(100, 1e6),
    shaft_rpm=st.none() | st.just(1.797) | st.floats(0.1, 1e5),
    orders=st.sampled_from([None, SKF_6205, FaultOrders.from_geometry(7, 3.1, 17)]),
)
def test_a_written_manifest_reads_back_exactly(**fields):
    entry = Entry(Path("=c.wav").absolute(), "=c.wav", **fields)
    for folder, name in ((Path.cwd(), "=c.wav"), (Path("süd").absolute(), "../=c.wav")):
        write_csv(manifest_table([entry], folder).assign(note="x"), folder / "m.csv")
        assert Files(folder / "m.csv").entries() == [replace(entry, name=name)]
