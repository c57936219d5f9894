"""A scikit-learn classifier as one that can be traced: exactly where its form allows, else distilled."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC, LinearSVC

from edged.learn.drift import Drift
from edged.learn.examples import CHUNK, Classifier, Examples
from edged.learn.network import Network, Recipe, fit_network
from edged.learn.papers.pairwise import PairwiseSVM
from edged.learn.tracing import softmax
from edged.locate.fingerprint import Fingerprint, Vector

MAX_EXACT_WEIGHTS = 300_000  # pairs grow with the square of the rooms; past this, a student is smaller
STUDENT = Recipe(Drift(1.5, 1.5, 0.02), offset_doubt=50, weight_decay=0.05, hidden=(128, 64), steps=3_000)

_LINEAR = (LogisticRegression, LinearSVC, RidgeClassifier, SGDClassifier, LinearDiscriminantAnalysis)


def scaled(scans: Fingerprint) -> Any:
    """What scikit-learn estimators are fitted on: 0 for unheard, and about 1 for a strong level."""
    return scans.level * scans.heard * (1 / 40)


def table(examples: Examples) -> Vector:
    """`scaled` for all the examples, built in pieces so that only the result is ever large."""
    result = np.empty((len(examples.rows), len(examples.readings.transmitters)), np.float32)
    for first in range(0, len(result), CHUNK):
        result[first : first + CHUNK] = scaled(examples.fingerprints(slice(first, first + CHUNK)))
    return result


@dataclass(frozen=True)
class Estimator:
    """A fitted estimator as it is. `rooms` numbers its classes, which need not be all the rooms."""

    fitted: Any
    rooms: Any
    room_count: int

    def __call__(self, scans: Fingerprint) -> Vector:
        inputs = scaled(scans)
        probabilities = np.zeros((len(inputs), self.room_count), np.float32)
        if hasattr(self.fitted, "predict_proba"):
            probabilities[:, self.rooms] = self.fitted.predict_proba(inputs)
        else:
            probabilities[:, self.rooms] = self.fitted.predict(inputs)[:, None] == self.fitted.classes_
        return probabilities


@dataclass(frozen=True)
class Pairwise:
    margins: Callable[[Fingerprint], Any]
    room_count: int
    by_votes: bool

    def __call__(self, scans: Fingerprint) -> Any:
        count = self.room_count
        first, second = np.triu_indices(count, 1)
        pair, side = np.zeros((count, count), np.intp), np.zeros((count, count), np.float32)
        pair[first, second] = pair[second, first] = np.arange(len(first))
        side[first, second], side[second, first] = -1, 1
        against = (self.margins(scans)[:, pair.ravel()] * side.ravel()).reshape(-1, count, count)
        if self.by_votes:
            return softmax(np.tanh(against * 1e4).sum(axis=2) * -0.5)
        return softmax(np.log(np.exp(np.minimum(against, 60)).sum(axis=2)) * -1)


def exact_form(estimator: Estimator) -> Classifier | None:
    fitted, count = estimator.fitted, estimator.room_count
    if list(estimator.rooms) != list(range(count)):
        return None
    if isinstance(fitted, PairwiseSVM) or (isinstance(fitted, SVC) and fitted.kernel == "linear"):
        if fitted.coef_.size > MAX_EXACT_WEIGHTS:
            return None
        is_svc = isinstance(fitted, SVC)
        side = -1 if is_svc and count == 2 else 1  # with two classes, SVC's margin favours the second
        weights, bias = (np.asarray(side * part, np.float32) for part in (fitted.coef_.T, fitted.intercept_))
        return Pairwise(lambda scans: scaled(scans) @ weights + bias, count, is_svc or fitted.rule == "votes")
    if isinstance(fitted, _LINEAR):
        return _layers([np.atleast_2d(fitted.coef_).T], [fitted.intercept_])
    if isinstance(fitted, MLPClassifier) and fitted.activation == "relu":
        return _layers(fitted.coefs_, fitted.intercepts_)
    return None


def traceable(estimator: Estimator, examples: Examples) -> Classifier:
    return exact_form(estimator) or fit_network(examples, STUDENT, teacher=estimator)


def _layers(weights: list[Any], biases: list[Any]) -> Network:
    if weights[-1].shape[1] == 1:  # two classes have one score, for the second
        halves = np.array([-0.5, 0.5])
        weights, biases = [*weights[:-1], weights[-1] * halves], [*biases[:-1], biases[-1] * halves]
    return Network(scaled, *([np.asarray(part, np.float32) for part in parts] for parts in (weights, biases)))
