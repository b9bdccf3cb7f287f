import pytest

from bearinglab.active.stopping import Budget, NoUncertainty, Settling, StablePredictions


def stop_of(rule, changed, uncertain=None):
    pairs = zip(changed, uncertain or [0] * len(changed), strict=True)
    history = [Settling(n, *pair) for n, pair in enumerate(pairs, 1)]
    return next((n for n in range(len(history) + 1) if rule.reached(history[:n])), None)


def test_each_rule_stops_where_it_should():
    changed, uncertain = [1, 0.3, 0, 0.2, 0, 0, 0, 0], [1, 0.5, 0, 0, 0, 0.1, 0, 0]
    rules = (Budget(5), StablePredictions(patience=3), NoUncertainty(patience=2))
    assert [stop_of(rule, changed, uncertain) for rule in rules] == [5, 7, 8]


@pytest.mark.parametrize(("unsettled", "stop"), [(3, 8), (18, 29), (200, 220)])
def test_the_wait_grows_with_the_answers_up_to_a_limit(unsettled, stop):
    changed = [0.5] * unsettled + [0] * 30
    assert stop_of(StablePredictions(), changed) == stop
    assert stop_of(StablePredictions(wait_share=0), changed) == unsettled + 5


def test_a_sure_model_that_keeps_changing_its_mind_is_not_believed():
    assert stop_of(NoUncertainty(), [0.2, 0, 0] * 10) is None
