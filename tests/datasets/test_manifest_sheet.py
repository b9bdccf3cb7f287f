import tracemalloc
from pathlib import Path

import openpyxl
from openpyxl.worksheet.cell_range import CellRange

from bearinglab.datasets.manifest_sheet import read_sheet


def test_a_stray_cell_and_a_huge_merged_range_cost_no_memory():
    book = openpyxl.Workbook()
    sheet = book.active
    for row in (["file", "label"], ["a.wav", "inner"], ["b.wav"]):
        sheet.append(row)
    sheet["XFD1048576"] = "x"
    sheet.merged_cells.ranges |= {CellRange("B2:B3"), CellRange("C4:XFC1048576")}
    book.save("a.xlsx")
    tracemalloc.start()
    found = read_sheet(Path("a.xlsx"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.rows == {2: ["a.wav", "inner"], 3: ["b.wav", "inner"]}
    assert peak < 10 * 2**20
