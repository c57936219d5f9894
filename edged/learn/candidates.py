"""The classifiers that training tries for one radio."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from edged.errors import EdgedError, did_you_mean
from edged.learn.blend import MAP
from edged.learn.conversion import Estimator, table
from edged.learn.drift import Drift
from edged.learn.examples import Classifier, Examples
from edged.learn.network import Recipe, fit_network
from edged.learn.papers.classifiers import CLASSIFIERS

NAMES = ("auto", "map", "mlp", *CLASSIFIERS)
FEW_TRANSMITTERS = 12
MILD, HARSH = Drift(offset_db=2, shift_db=1.5, dead=0.03), Drift(offset_db=3, shift_db=3, dead=0.2)


@dataclass(frozen=True)
class Candidates:
    """The radio map is always fitted. It is a candidate for the blend if `with_map`."""

    others: dict[str, Callable[[Examples], Classifier]]
    with_map: bool

    @property
    def names(self) -> list[str]:
        return [MAP] * self.with_map + list(self.others)


def candidates(classifier: Any, examples: Examples) -> Candidates:
    """`classifier` is one of NAMES, or a scikit-learn estimator."""
    if not isinstance(classifier, str):
        return Candidates({type(classifier).__name__: partial(_fit_estimator, classifier)}, with_map=False)
    if classifier in CLASSIFIERS:
        return Candidates(
            {classifier: partial(_fit_estimator, CLASSIFIERS[classifier].make())}, with_map=False
        )
    if classifier not in NAMES:
        hint = did_you_mean(classifier, NAMES)
        raise EdgedError(f"There is no classifier {classifier!r}.{hint} Choose from {', '.join(NAMES)}.")
    networks = {name: partial(fit_network, recipe=recipe) for name, recipe in _recipes(examples).items()}
    return Candidates({} if classifier == "map" else dict(networks), with_map=classifier != "mlp")


def _recipes(examples: Examples) -> dict[str, Recipe]:
    """Drifting the examples hard pays where transmitters are many, and blurs the rooms where they are few."""
    transmitters, scans = len(examples.readings.transmitters), len(examples.rows)
    width = 128 if examples.room_count > 40 else 48
    steps = int(np.clip(scans // 4, 1_000, 4_000 if transmitters < FEW_TRANSMITTERS else 1_500))
    if transmitters < FEW_TRANSMITTERS:
        return {"exact network": Recipe(MILD, 50, 0.05, (width, 48), steps)}
    return {
        "exact network": Recipe(MILD, 50, 0.05, (width,), steps),
        "sturdy network": Recipe(HARSH, 1, 0.4, (width,), steps),
    }


def _fit_estimator(estimator: Any, examples: Examples) -> Estimator:
    fitted = clone(estimator).fit(table(examples), examples.room)
    return Estimator(fitted, fitted.classes_, examples.room_count)
