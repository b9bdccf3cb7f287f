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
    ],
)
def test_what_cannot_be_a_bearing_is_refused(text, cause):
    with pytest.raises(BearingLabError, match=cause):
        FaultOrders.parse(text)
