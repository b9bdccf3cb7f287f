from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bearinglab.domain.bearing import CATALOGUE, SKF_6205, FaultOrders
from bearinglab.domain.errors import BearingLabError


def test_the_geometry_of_a_6205_gives_its_published_orders():
    orders = FaultOrders.parse("balls=9, ball=0.3126, pitch=1.537")
    assert vars(orders) == pytest.approx(vars(SKF_6205), rel=1e-3)


@given(st.integers(5, 40), st.floats(0.05, 0.4), st.floats(0, 45))
def test_the_ball_pass_orders_add_up_to_the_number_of_balls(balls, ratio, angle):
    orders = FaultOrders.from_geometry(balls, ratio, 1, angle)
    assert orders.bpfi + orders.bpfo == pytest.approx(balls)
    assert orders.bpfo == pytest.approx(balls * orders.ftf)


@pytest.mark.parametrize("text", ["6205", "SKF 6205-2RS", " 6205zz", "62052RS", "nsk-6205 C3"])
def test_makers_and_suffixes_do_not_matter(text):
    assert FaultOrders.parse(text) == CATALOGUE["6205"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("62051", "not in the catalogue"),
        ("NU6205", "not in the catalogue"),
        ("bpfi=5.4,bpfo=3.6", "Cannot read"),
        ("bpfi=162,bpfo=107,bsf=70,ftf=12", "not Hz"),
        ("bpfi=10.83,bpfo=7.17,bsf=4.71,ftf=0.797", "not Hz"),
        ("bpfi=162,bpfo=107,bsf=70,ftf=0.398", "not Hz"),
        ("bpfi=3.585,bpfo=5.415,bsf=2.357,ftf=0.398", "swapped"),
        ("bpfi=5.4152,bpfo=3.5848,bsf=4.7135,ftf=0.39828", "twice the ball spin.*bsf=2.35675"),
        ("bpfi=5.4.1,bpfo=3.6,bsf=2.4,ftf=0.4", "Cannot read '5.4.1' as bpfi"),
        ("bpfi=5.4,bpfo=3.6,bsf=2.4,ftf=1/0", "Cannot read '1/0'"),
        ("bpfi=5.4,bpfi=5.5,bpfo=3.6,bsf=2.4,ftf=0.4", "Cannot read"),
        ("balls=9,ball=0.31in,pitch=39mm", "no unit"),
        ("balls=9.5,ball=8,pitch=39", "whole number"),
        ("balls=9,ball=39,pitch=8", "the ball is the smaller"),
    ],
)
def test_what_cannot_be_a_bearing_is_refused(text, cause):
    with pytest.raises(BearingLabError, match=cause):
        FaultOrders.parse(text)


@pytest.mark.parametrize(
    ("text", "orders"),
    [
        ("bpfi=1.08e1, bpfo=7,2; BSF = 2.4 ftf=2/5", (10.8, 7.2, 2.4, 0.4)),
        ("bpfi=4.755,bpfo=3.245,bsf=2.555,ftf=0.406", (4.755, 3.245, 2.555, 0.406)),
        ("bpfi=4.95,bpfo=3.05,bsf=1.99,ftf=0.381", (4.95, 3.05, 1.99, 0.381)),
        ("bpfi=5.415,bpfo=3.585,bsf=2.357,ftf=0.602", (5.415, 3.585, 2.357, 0.602)),
        ("balls=8,ball=1/4,pitch=1", (5, 3, 1.875, 0.375)),
        ("balls=8,ball=1/4,pitch=1,angle=90", (4, 4, 2, 0.5)),
    ],
    ids=["spellings", "MFPT", "ADI", "outer ring turns", "fraction", "thrust"],
)
def test_real_bearings_are_read_exactly(text, orders):
    assert tuple(vars(FaultOrders.parse(text)).values()) == pytest.approx(orders)


def test_the_ims_bearing_is_found_by_its_full_name():
    assert FaultOrders.parse("Rexnord ZA-2115") == CATALOGUE["ZA2115"]


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8-sig"), (";", "utf-16")])
def test_a_table_of_ones_own_comes_before_the_catalogue(delimiter, encoding, monkeypatch):
    rows = ["Our bearings", "", "Type,BPFI,BPFO,BSF,FTF,balls,ball,pitch,Contact angle (°)"]
    rows += ["6205,,,,,8,1,2,60", "pump,4.95,3.05,1.99,0.381", "fan,3,5,2,0.4"]
    Path("own.csv").write_text("\n".join(rows).replace(",", delimiter), encoding)
    monkeypatch.setenv("BEARINGLAB_BEARINGS", "own.csv")
    assert FaultOrders.parse("SKF 6205-2RS").bpfi == 5
    assert FaultOrders.parse("Pump").bpfi == 4.95
    assert FaultOrders.parse("6203") == CATALOGUE["6203"]
    for text, cause in (("pump 2", "not in the catalogue"), ("fan", "own.csv.*swapped")):
        with pytest.raises(BearingLabError, match=cause):
            FaultOrders.parse(text)
    Path("own.csv").unlink()
    with pytest.raises(BearingLabError, match="Correct BEARINGLAB_BEARINGS"):
        FaultOrders.parse("6205")
