"""Tries the candidates for one radio on held-out walks, and builds its head of the model."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from edged.learn.blend import Blend, choose_weights
from edged.learn.candidates import Candidates
from edged.learn.conversion import Estimator, is_exact, traceable
from edged.learn.drift import Drift
from edged.learn.examples import CHUNK, Examples
from edged.learn.flatbuffer import write
from edged.learn.folds import FOLDS, Folds
from edged.learn.graph import Graph
from edged.learn.radio_map import fit_radio_map
from edged.learn.tracing import trace
from edged.learn.tuning import Evidence
from edged.learn.walks import Heard, Walks, listen
from edged.locate.fingerprint import Fingerprint, Vector
from edged.locate.interpreter import rooms_of, signatures
from edged.locate.model import Model

MISFIT_MARGIN = 1.5  # over the worst that held-out scans show even after drifting
ONE_VISIT_SHARPNESS = 0.7  # the weights' usual sum at sites where other sessions could be held out
CONVERSION_SCANS = 4_000


class HeadStudy:
    def __init__(
        self, examples: Examples, tried: Candidates, folds: Folds, walks: Walks, advance: Callable[[], None]
    ) -> None:
        self.examples, self._tried, self._walks = examples, tried, walks
        self._fold = folds.fold[walks.scan]
        self._drift = _drift(examples, walks.one_visit)
        self._row_fold = fold = folds.fold[examples.readings.scan]
        self._kept = [examples.where(fold != n) if (fold != n).any() else examples for n in range(FOLDS)]
        self._blends = []
        for kept in self._kept:
            self._blends.append(self._fit(kept, dict.fromkeys(tried.names, 1.0)))
            advance()
        self._single = heard = listen(walks, examples.readings, self._drift, average=1)
        said = self._held_out(heard, Blend.assess)
        self.weights = choose_weights({name: said[name] for name in tried.names}, walks.room[heard.step])
        if walks.one_visit and len(tried.names) > 1:
            damping = min(1, ONE_VISIT_SHARPNESS / sum(self.weights.values()))
            self.weights = {name: round(weight * damping, 3) for name, weight in self.weights.items()}
        self._blends = [replace(blend, weights=self.weights) for blend in self._blends]
        self._misfit_limit = MISFIT_MARGIN * max(float(np.quantile(said["misfit"], 0.995)), 1.0)
        steps_db = heard.step_db[~walks.drifted[heard.step] & ~np.isnan(heard.step_db)]
        self._usual_step_db = max(float(steps_db.mean()), 1.0) if len(steps_db) else 2.0

    def evidence(self, average: int) -> tuple[Any, Evidence]:
        """The steps of the walks at which this radio spoke, and what it said."""
        heard = (
            self._single
            if average == 1
            else listen(self._walks, self.examples.readings, self._drift, average)
        )
        said = self._held_out(heard, lambda blend, scans: blend(*scans))
        motion = np.nan_to_num(heard.step_db / self._usual_step_db, nan=1)
        return heard.step, Evidence(said["rooms"], motion, said["misfit"][:, 0] / self._misfit_limit)

    def build(self, fitted: Estimator | None = None) -> Graph:
        """Fit on everything, or take an estimator that is fitted already."""
        return _graph(self._fit(self.examples, self.weights, fitted), self.examples)

    def describe(self) -> dict[str, Any]:
        readings = self.examples.readings
        whole = readings.listened.all(axis=1)[readings.stream]
        estimator = next(iter(self._blends[0].others.values()), None)
        return {
            "transmitters": readings.transmitters,
            "channels": readings.channels,
            "unused": readings.unused,
            "classifiers": self.weights,
            "distilled": isinstance(estimator, Estimator) and not is_exact(estimator),
            "presence_pct": np.round(100 * self.examples.presence).astype(int).tolist(),
            "enough_known": min(4.0, round(self.examples.usually_heard / 2, 1)),
            "hears_nothing": bool((whole & ~readings.steps.any(axis=1)).sum() >= 3),
            "usual_step_db": round(self._usual_step_db, 3),
            "misfit_limit": round(self._misfit_limit, 3),
        }

    def conversion_loss_pct(self) -> float:
        """The points of single-scan accuracy that the int8 file loses, on held-out scans."""
        lost = scored = 0
        for fold, (blend, kept) in enumerate(zip(self._blends, self._kept, strict=True)):
            rows = np.flatnonzero(self._row_fold == fold)
            held = self.examples.where(rows[:: 1 + len(rows) // CONVERSION_SCANS])
            if len(rows) and scored < CONVERSION_SCANS / 2:
                scans = held.fingerprints()
                before, after = blend(*scans)["rooms"], _interpreted(_graph(blend, kept), scans)
                lost += (before.argmax(axis=1) == held.room).sum() - (after.argmax(axis=1) == held.room).sum()
                scored += len(held.room)
        return round(100 * float(lost) / max(scored, 1), 2)

    def _fit(self, examples: Examples, weights: dict[str, float], fitted: Estimator | None = None) -> Blend:
        others = {
            name: fitted or fit(examples) for name, fit in self._tried.others.items() if name in weights
        }
        return Blend(fit_radio_map(examples, self._tried.map_recipe), others, weights)

    def _held_out(self, heard: Heard, ask: Callable[[Blend, Fingerprint], Any]) -> dict[str, Vector]:
        """Ask about each reading the blend that never saw it."""
        fold = self._fold[heard.step]
        order = np.argsort(fold, kind="stable")
        answers = [
            ask(blend, Fingerprint(*(part[rows] for part in heard.scans)))
            for left_out, blend in enumerate(self._blends)
            for rows in np.array_split(order[fold[order] == left_out], 1 + len(fold) // CHUNK)
            if len(rows)
        ]
        back = np.argsort(order)
        return {name: np.vstack([answer[name] for answer in answers])[back] for name in answers[0]}


def _drift(examples: Examples, one_visit: bool) -> Drift:
    """What held-out scans are put through. Blocks of one stationary session share even their fading."""
    spare = float(np.clip((examples.usually_heard - 3) / 15, 0.15, 1))
    return Drift(offset_db=3 * max(spare, 0.5), shift_db=4.5 if one_visit else 2.5 * spare, dead=0.1 * spare)


def _graph(blend: Blend, examples: Examples) -> Graph:
    others = {n: traceable(c, examples) if isinstance(c, Estimator) else c for n, c in blend.others.items()}
    shape = (1, len(examples.readings.transmitters))
    return trace(replace(blend, others=others), dict.fromkeys(Fingerprint._fields, shape))


def _interpreted(graph: Graph, scans: Fingerprint) -> Vector:
    model = Model.from_bytes(write({"trial": graph}, {"heads": ["trial"]}))
    return rooms_of(signatures(model)["trial"], scans)
