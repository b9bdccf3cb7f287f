"""scikit-learn's random forest, counting votes."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.utils.validation import check_is_fitted, validate_data


class SklearnVotingForest(RandomForestClassifier):
    """A class's probability is its share of the trees' votes, not the mean of leaf shares.

    Parameters
    ----------
    Those of `sklearn.ensemble.RandomForestClassifier`.

    Examples
    --------
    >>> X, y = [[0], [1], [8], [9]], ["healthy", "healthy", "outer", "outer"]
    >>> SklearnVotingForest(9, random_state=0).fit(X, y).predict([[8.5]]).tolist()
    ['outer']
    """

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=np.float32)
        votes = np.zeros((len(X), len(self.classes_)))
        for tree in self.estimators_:
            votes[np.arange(len(X)), tree.predict_proba(X, check_input=False).argmax(axis=1)] += 1
        return votes / len(self.estimators_)
