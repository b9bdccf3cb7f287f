"""Write scikit-learn-VERSION.tar.xz: classifiers as the installed scikit-learn stores them.

Run it in an environment with skops and a scikit-learn that a release of bearinglab allowed.
The rows are random numbers.
"""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import sklearn
import skops.io
from sklearn import ensemble
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.feature_selection import SelectFromModel
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

PAIR = [("tree", DecisionTreeClassifier(max_depth=2)), ("bayes", GaussianNB())]
CLASSIFIERS = {
    "tree": DecisionTreeClassifier(max_depth=3),
    "forest": ensemble.RandomForestClassifier(3),
    "extra_trees": ensemble.ExtraTreesClassifier(3),
    "bagging": ensemble.BaggingClassifier(n_estimators=3),
    "ada_boost": ensemble.AdaBoostClassifier(n_estimators=3),
    "boosting": ensemble.GradientBoostingClassifier(n_estimators=2),
    "histogram_boosting": ensemble.HistGradientBoostingClassifier(max_iter=2),
    "voting": ensemble.VotingClassifier(PAIR, voting="soft"),
    "stacking": ensemble.StackingClassifier(PAIR),
    "selected": make_pipeline(SelectFromModel(ensemble.ExtraTreesClassifier(3)), GaussianNB()),
    "logistic": make_pipeline(SimpleImputer(), StandardScaler(), PCA(2), LogisticRegression()),
    "gradient_descent": make_pipeline(MinMaxScaler(), SGDClassifier("log_loss")),
    "one_against_rest": make_pipeline(RobustScaler(), OneVsRestClassifier(LogisticRegression())),
    "svm": SVC(probability=True),
    "calibrated_svm": CalibratedClassifierCV(SVC(), method="temperature", ensemble=False),
    "isotonic": CalibratedClassifierCV(LinearSVC(), method="isotonic", cv=2),
    "neighbours": KNeighborsClassifier(),
    "centroid": NearestCentroid(),
    "linear_discriminant": LinearDiscriminantAnalysis(),
    "quadratic_discriminant": QuadraticDiscriminantAnalysis(),
    "gaussian_process": GaussianProcessClassifier(),
    "network": MLPClassifier((4,), solver="lbfgs"),
    "label_spreading": LabelSpreading(gamma=1),
    "self_training": SelfTrainingClassifier(GaussianNB()),
}

labels = np.arange(45) % 3
rows, new_rows = np.random.default_rng(0).standard_normal((2, 45, 4)) + np.eye(4)[labels]
with tempfile.TemporaryDirectory() as folder:
    for name, classifier in CLASSIFIERS.items():
        probabilities = classifier.fit(rows, labels).predict_proba(new_rows)
        skops.io.dump((classifier, new_rows, probabilities), Path(folder, f"{name}.skops"))
    archive = Path(__file__).with_name(f"scikit-learn-{sklearn.__version__}")
    shutil.make_archive(str(archive), "xztar", folder)
