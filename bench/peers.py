"""The peers, rebuilt from their published methods with scikit-learn, for timing only."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

FIND3_SCANS = 1_000  # it learns from no more
SVC_SCANS = 10_000  # fewer support vectors only make its predictions quicker


def whereami(x: Any, y: Any) -> Any:
    return RandomForestClassifier(class_weight="balanced", random_state=0).fit(x, y)


def svc(x: Any, y: Any) -> Any:
    every = 1 + len(y) // SVC_SCANS
    return SVC(kernel="linear").fit(x[::every], y[::every])


def find3(x: Any, y: Any) -> Callable[[Any], Any]:
    """Its scikit-learn members. Its own Bayes classifier is left out, which flatters its speed."""
    sample = np.random.default_rng(0).permutation(len(y))[:FIND3_SCANS]
    members = [
        AdaBoostClassifier(),
        DecisionTreeClassifier(max_depth=5),
        GaussianNB(),
        KNeighborsClassifier(n_neighbors=3),
        MLPClassifier(alpha=1),
        QuadraticDiscriminantAnalysis(),
        RandomForestClassifier(n_estimators=10, max_depth=5, max_features=1),
        SVC(C=0.025, kernel="linear", probability=True),
        SVC(gamma=2, probability=True),
    ]
    fitted = []
    for member in members:
        with warnings.catch_warnings(action="ignore"), suppress(ValueError, np.linalg.LinAlgError):
            fitted.append(member.fit(x[sample], y[sample]))
    return lambda row: sum(member.predict_proba(row) for member in fitted)
