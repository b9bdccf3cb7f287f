"""The active-learning paper's protocol written the usual way, as the reference for speed."""

import os

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"

import mlflow
import numpy as np
from PyEMD import EMD
from scipy.signal import resample_poly
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import RandomSampling, UncertaintySampling
from sklearn.ensemble import RandomForestClassifier

from bearinglab.datasets.cwru import Cwru

CLASSES = [0, 1, 2, 3]


def emd_energies():
    sifter, rows = EMD(FIXE=10), []
    for recording in Cwru(diameters_mil=[7]).recordings():
        signal = resample_poly(recording.samples, 12000, recording.rate_hz)
        for start in np.linspace(0, len(signal) - 4096, 100).astype(int):
            imfs = sifter.emd(signal[start : start + 4096], max_imf=4)[:4]
            rows.append(np.square(imfs).mean(axis=1))
    return np.array(rows), np.repeat(CLASSES, 100)


def learning_curve(X, y, arm, repeat):
    rng = np.random.default_rng(repeat)
    test, pool = np.split(rng.permutation(len(y)), [80])
    known = np.full(len(pool), np.nan)
    for code in CLASSES:
        known[rng.choice(np.flatnonzero(y[pool] == code), 10, replace=False)] = code
    forest = SklearnClassifier(RandomForestClassifier(100, random_state=repeat), classes=CLASSES)
    entropy = UncertaintySampling(method="entropy", random_state=repeat)
    random = RandomSampling(random_state=repeat)
    for labels in range(40, 101):
        forest.fit(X[pool], known)
        confident = forest.predict_proba(X[test])[np.arange(80), y[test]] > 0.9
        mlflow.log_metric(f"{arm}/{repeat}/confident_accuracy", confident.mean(), step=labels)
        if arm == "active":
            query = entropy.query(X[pool], known, forest, fit_clf=False)
        else:
            query = random.query(X[pool], known)
        known[query] = y[pool][query]


if __name__ == "__main__":
    features, truth = emd_energies()
    with mlflow.start_run():
        for number in range(20):
            learning_curve(features, truth, "active", number)
            learning_curve(features, truth, "random", number)
