"""The default classifier: it starts from physics, and learns where this machine departs from it."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import softmax
from sklearn.base import clone

from bearinglab.classifiers.base import Classifier
from bearinglab.classifiers.expectations import class_chances, kinds_of, state_chances
from bearinglab.classifiers.fitting import UNLABELLED, check_classifier, class_probabilities, fit
from bearinglab.domain.health import healthy_classes
from bearinglab.domain.signs import N_SIGNS, N_SPECTRUM_BANDS, Signs

# Distances count a ratio of depths, above a floor, and some signs count for more than others.
SIGN_FLOORS = np.array(Signs(0.02, 0.02, 0.02, 0.02, 0.02, shaft=0.1, other=0.1, impulsiveness=0))
SIGN_WEIGHTS = np.array(Signs(1, 1, 0.7, 0.7, 0.5, shaft=0.7, other=0.7, impulsiveness=3))
WINDOWS_PER_RECORDING, MOST_WINDOWS = 3, 1200  # fitting takes the cube of their number
CROWD_SIZE, CROWD_REACH, COMMON_SHARE = 200, 0.4, 0.02
RARE_REACH = 0.2
FAINT_GAIN = 6  # signs are faint if they would show a damaged part at this many times their depth
CAUTION = 4  # how much the lack of a label nearby softens the probabilities


class Trust(NamedTuple):
    """How far labels may move the expected probabilities, as variances, and how far they reach."""

    like_signs: float
    like_envelope: float
    like_machine: float
    like_faint_part: float  # for rare signs that point to one part, but too faintly for physics
    machine_db: float  # spectra that differ by this much count as half another machine
    window_noise: float
    recording_noise: float
    quiet_noise: float  # on top, for a fault that shows no sign of itself
    sharpness: float


# docs/learner.md says on which tasks these were chosen.
WHERE_PHYSICS_DECIDES = Trust(0.15, 0.04, 0.02, 0.5, 4, 0.03, 0.06, 0.07, sharpness=8)
WHERE_LABELS_DECIDE = Trust(0.1, 0.1, 0.3, 0, 6.5, 0.01, 0.01, 0, sharpness=14)


class Informed(Classifier):
    """A Gaussian process around what the signs of `features=findings` say, before any label.

    A label corrects that expectation only for recordings with like signs on a like machine, and a
    fault that shows no sign corrects it little. So hard cases, which active learning seeks out,
    do not spoil the easy ones. Where the classes are not simply the parts of a bearing, labels and
    the machine's spectrum count for more. Other features go to `fallback`.

    Parameters
    ----------
    fallback : the classifier for features without signs
    classes : the name of each value of `y`, which are then 0, 1, 2 and so on. All can be predicted,
        also those without a label. By default the values of `y` are the names
    healthy : the names that mean no fault, if they are not the usual ones
    has_signs : whether the features are those of `Findings`

    A run or a labelling sets the last three.

    Examples
    --------
    >>> from bearinglab.classifiers.logistic import Logistic
    >>> rows = np.zeros((3, 100))
    >>> rows[:, :N_SIGNS] = Signs(), Signs(outer=0.4), Signs(inner=0.4)
    >>> informed = Informed(Logistic(), classes=["healthy", "inner", "outer"], has_signs=True)
    >>> informed.fit(rows[:1], [0]).predict(rows).tolist()
    [0, 2, 1]
    """

    def __init__(
        self,
        fallback: Any,
        *,
        classes: Sequence[str] = (),
        healthy: Sequence[str] = (),
        has_signs: bool = False,
    ) -> None:
        self.fallback = fallback
        self.classes = classes
        self.healthy = healthy
        self.has_signs = has_signs

    @property
    def knows_classes(self) -> bool:
        """True if it can be fitted on no labels, and answers with every one of `classes`."""
        return bool(self.has_signs and len(self.classes))

    @property
    def takes_unlabelled(self) -> bool:
        """True if rows whose `y` is -1 tell it which signs are common."""
        return self.knows_classes

    def brief(self, **facts: Any) -> None:
        """Take what a run knows: any of `classes`, `healthy` and `has_signs`."""
        self.set_params(**facts)

    def check(self) -> None:
        check_classifier(self.fallback)

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from X (n_samples, n_features) and y (n_samples,)."""
        if not self.knows_classes:
            return super().fit(X, y)
        features = np.asarray(X, dtype=float)
        self.n_features_in_, self.classes_ = features.shape[1], np.arange(len(self.classes))
        self._fit(features, np.asarray(y, dtype=int))
        return self

    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None:
        if not self.has_signs:
            self.fallback_ = fit(clone(self.fallback), X, codes)
            return
        names = [str(name) for name in (self.classes if self.knows_classes else self.classes_)]
        kinds = [kinds_of(name, healthy_classes(names, self.healthy or None)) for name in names]
        every_kind = [kind for each in kinds for kind in each]
        self.physics_decides_ = len({*every_kind} - {"unknown"}) == len(every_kind)
        self.class_chances_ = class_chances(kinds)

        self.crowd_ = _sign_coordinates(_spread(X, CROWD_SIZE))
        X, codes = X[codes != UNLABELLED], codes[codes != UNLABELLED]
        rows, recordings = _thinned(X, codes)
        self.examples_, codes, trust = X[rows], codes[rows], self._trust
        states = state_chances(self.examples_[:, :N_SIGNS])
        is_fault = np.array([each != ["sound"] for each in kinds])[codes]
        is_hidden = is_fault * states[:, 0] * self._commonness(self.examples_)
        noise = np.sqrt(trust.recording_noise + trust.quiet_noise * is_hidden)
        rarity = self._rarity(self.examples_)
        covariance = self._likeness(self.examples_, (rarity, rarity))
        covariance += trust.window_noise * np.eye(len(rows))
        covariance += np.outer(noise, noise) * (recordings[:, None] == recordings)
        root = np.linalg.cholesky(covariance)
        self.whitening_ = (
            solve_triangular(root, np.eye(len(rows)), lower=True) if len(rows) else root
        )
        surprises = np.eye(len(names))[codes] - states @ self.class_chances_
        self.corrections_ = self.whitening_ @ surprises

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        if not self.has_signs:
            return class_probabilities(self.fallback_, X, len(self.classes_))
        trust, rarity = self._trust, self._rarity(X)
        pulls = self._likeness(X, (rarity, self._rarity(self.examples_))) @ self.whitening_.T
        mean = state_chances(X[:, :N_SIGNS]) @ self.class_chances_ + pulls @ self.corrections_
        variance = trust.like_signs + trust.like_envelope + trust.like_machine
        variance += trust.like_faint_part * (_faint_parts(X, rarity) ** 2).sum(axis=1)
        doubt = np.sqrt(1 + CAUTION * (variance - (pulls**2).sum(axis=1)))[:, None]
        return np.asarray(softmax(trust.sharpness * mean / doubt, axis=1))

    @property
    def _trust(self) -> Trust:
        return WHERE_PHYSICS_DECIDES if self.physics_decides_ else WHERE_LABELS_DECIDE

    def _likeness(self, X: np.ndarray, rarities: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        """The covariance (n_rows, n_examples) of departures from the expectation.

        `rarities` are those of the rows and of the examples.
        """
        trust = self._trust
        pairs = zip(self._coordinates(X), self._coordinates(self.examples_), strict=True)
        signs, envelope, machine = (_bell(*pair) for pair in pairs)
        within = trust.like_signs * signs + trust.like_envelope * envelope + trust.like_machine
        # In a fleet, the few machines with faint signs have more in common than their spectra say.
        rare, usual = np.outer(*rarities), np.outer(*(np.sqrt(1 - each**2) for each in rarities))
        faint = _faint_parts(X, rarities[0]) @ _faint_parts(self.examples_, rarities[1]).T
        across_fleet = rare * within + trust.like_faint_part * faint
        return np.asarray(usual * within * machine + across_fleet * machine**RARE_REACH)

    def _commonness(self, X: np.ndarray) -> np.ndarray:
        """From 0 to 1: whether many recordings, labelled or not, have signs like each row's."""
        if not len(self.crowd_):
            return np.ones(len(X))
        # A recording's windows follow each other and have the same signs, so one stands for all.
        is_first = np.diff(X[:, :N_SIGNS], axis=0, prepend=np.nan).any(axis=1)
        alike = _bell(_sign_coordinates(X[is_first]) / CROWD_REACH, self.crowd_ / CROWD_REACH)
        return np.minimum(alike.mean(axis=1) / COMMON_SHARE, 1)[is_first.cumsum() - 1]

    def _rarity(self, X: np.ndarray) -> np.ndarray:
        """From 0 to 1: whether a row's signs are too faint for physics, and yet rare."""
        return np.asarray(state_chances(X[:, :N_SIGNS])[:, 0] * (1 - self._commonness(X)))

    def _coordinates(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Signs, envelope features and spectrum, each scaled so that 1 is a marked difference."""
        _, envelope, spectrum = np.split(X, [N_SIGNS, -N_SPECTRUM_BANDS], axis=1)
        return (
            _sign_coordinates(X),
            envelope / np.sqrt(envelope.shape[1]),
            spectrum / (np.sqrt(N_SPECTRUM_BANDS) * self._trust.machine_db),
        )


def _sign_coordinates(X: np.ndarray) -> np.ndarray:
    return np.asarray(SIGN_WEIGHTS * np.log(X[:, :N_SIGNS] + SIGN_FLOORS))


def _faint_parts(X: np.ndarray, rarity: np.ndarray) -> np.ndarray:
    """Shape (n_rows, n_parts): to which part of the bearing a row's rare, faint signs point."""
    return np.asarray(rarity[:, None] * state_chances(X[:, :N_SIGNS], gain=FAINT_GAIN)[:, 1:])


def _bell(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    halves = (first**2).sum(axis=1)[:, None] / 2 + (second**2).sum(axis=1) / 2
    return np.asarray(np.exp(np.minimum(first @ second.T - halves, 0)))


def _thinned(X: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A few evenly spaced rows of each recording, and the recording of each.

    A recording's windows have the very same signs.
    """
    if not len(X):
        return codes, codes
    recording = np.unique(np.c_[codes, X[:, :N_SIGNS]], axis=0, return_inverse=True)[1].ravel()
    order = np.argsort(recording, kind="stable")
    own_rows = np.split(order, np.flatnonzero(np.diff(recording[order])) + 1)
    each = np.clip(MOST_WINDOWS // len(own_rows), 1, WINDOWS_PER_RECORDING)
    rows = np.concatenate([_spread(own, each) for own in own_rows])
    if len(rows) > MOST_WINDOWS:  # rare classes keep theirs
        classes = np.unique(codes)
        share = max(1, MOST_WINDOWS // len(classes))
        rows = np.concatenate([_spread(rows[codes[rows] == code], share) for code in classes])
    return rows, recording[rows]


def _spread(rows: np.ndarray, count: int) -> np.ndarray:
    if len(rows) <= count:
        return rows
    return np.asarray(rows[((np.arange(count) + 0.5) * len(rows) / count).astype(int)])
