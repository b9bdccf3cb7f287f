from collections.abc import Sequence
from typing import Literal

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bearinglab.classifiers.fitting import check_classifier
from bearinglab.support.errors import BearingLabError
from bearinglab.support.settings import Count, Positive, Share, Switch, check, check_settings


@pytest.mark.parametrize(
    ("value", "kind", "message"),
    [
        (True, Count, "x is True. Give a whole number of 1 or more."),
        ("3", Count, "x is '3'. Give a whole number of 1 or more."),
        (np.inf, Positive | None, "x is inf. Give a number above 0, or null."),
        (np.float32(1), Share, "x is 1.0. Give a number above 0 and below 1."),
        ("no", Switch, "x is 'no'. Give true or false."),
        ("c", Literal["a", "b"], "x is 'c'. Choose from: a, b."),
        (5, Sequence[Positive], "x is 5. Give a list in which each entry is a number above 0."),
    ],
)
def test_an_error_names_the_setting_the_value_and_the_remedy(value, kind, message):
    with pytest.raises(BearingLabError) as raised:
        check("x", value, kind)
    assert str(raised.value) == message


def test_a_subclass_keeps_its_parents_limits_and_its_own_freedom():
    class Parent:
        def __init__(self, size: Count):
            self.size = size

    class Child(Parent):
        def __init__(self, size, own: int = 0.5):
            super().__init__(size)
            self.own = own

    check_settings(Child(np.int64(2)))
    with pytest.raises(BearingLabError, match=r"part\.size is 0"):
        check_settings(Child(0), "part.")


def test_limits_hold_beside_annotations_that_are_text_or_not_imported():
    class Part:
        def __init__(self, size: "Count", figure: NotImported = None):  # noqa: F821, UP037
            self.size = size

    with pytest.raises(BearingLabError, match="size is 0"):
        check_settings(Part(0))


def test_scikit_learns_settings_are_checked_before_there_is_data():
    check_classifier(make_pipeline(StandardScaler(), KNeighborsClassifier(500)))
    with pytest.raises(BearingLabError, match="n_estimators"):
        check_classifier(make_pipeline(StandardScaler(), ExtraTreesClassifier(0)))
