"""Which of a run's metrics get a chart in MLflow. summary.json has them all."""

import re

MOST_CLASSES_SHOWN = 10
MAIN_SCORES = "accuracy|confident_accuracy|macro_f1|balanced_accuracy|macro_auroc"
SHOWN = re.compile(
    "|".join(
        [
            r"(gain/|over_bearings/)?accuracy(_low|_high)?",
            rf"(?!over_bearings/)[^/]+/({MAIN_SCORES}|labels_to_[\d.]+)",  # other arms, and rivals
            r"chosen/.+",
            r"stop/[^/]+/(labels|accuracy_given_up)",
            r"(?!.*over_bearings/)[^/]+/[^/]+/balanced_accuracy",  # the cells of a leakage table
            r"(?!auroc_)[^/]+(?<!_low)(?<!_high)",
        ]
    )
)
ONE_CLASS = re.compile(r"auroc_[^/]+(?<!_low)(?<!_high)")


def is_shown(name: str, n_classes: int) -> bool:
    """True for a curve or a main score; False for most intervals and other details.

    >>> [is_shown(name, 4) for name in ("random/macro_f1", "random/macro_f1_low", "auroc_ball")]
    [True, False, True]
    """
    if ONE_CLASS.fullmatch(name):
        return n_classes <= MOST_CLASSES_SHOWN
    return bool(SHOWN.fullmatch(name))
