import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from bearinglab.active.coverage import _merits


@given(seed=st.integers(0, 1000), n_points=st.integers(1, 300), focus=st.integers(0, 8))
def test_leaving_out_hopeless_windows_keeps_the_best(seed, n_points, focus):
    rng = np.random.default_rng(seed)
    points = rng.standard_normal((n_points, 5), np.float32)
    gap, doubt = 1 + 3 * rng.random(n_points, np.float32), rng.random(n_points)
    weights, appeal = doubt ** (focus + 1), doubt**focus
    exact = appeal * (np.maximum(gap - cdist(points, points), 0) @ weights)
    assert exact[_merits(points, gap, weights, appeal).argmax()] >= 0.995 * exact.max()
