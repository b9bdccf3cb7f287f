"""Models outlive an upgrade of scikit-learn. See released/make_scikit_learn_archive.py."""

import tarfile

import pytest
import sklearn
import skops.io
from helpers import ROOT

from bearinglab.model.older_scikit_learn import OLDER_VERSIONS
from bearinglab.model.trust import load_checked


def stored_files():
    for path in sorted((ROOT / "tests" / "released").glob("scikit-learn-*.tar.xz")):
        with tarfile.open(path) as archive:
            for member in filter(tarfile.TarInfo.isfile, archive):
                name = f"{path.name.removesuffix('.tar.xz')}-{member.name.removeprefix('./')}"
                yield pytest.param(archive.extractfile(member).read(), id=name)


@pytest.mark.skipif(sklearn.__version__.startswith(OLDER_VERSIONS), reason="nothing to migrate to")
@pytest.mark.filterwarnings("error::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("data", list(stored_files()))
def test_a_classifier_keeps_its_probabilities_and_can_be_stored_again(data):
    classifier, rows, probabilities = load_checked(data)
    assert classifier.predict_proba(rows) == pytest.approx(probabilities)
    stored_again = load_checked(skops.io.dumps(classifier))
    assert stored_again.predict_proba(rows) == pytest.approx(probabilities)
    assert repr(stored_again) == repr(classifier)
