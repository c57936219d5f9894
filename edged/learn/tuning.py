"""Chooses the filter's settings on held-out walks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edged.learn.survey import Indices, changes
from edged.learn.walks import Walks
from edged.locate import bayes
from edged.locate.bayes import MOTION_RANGE, Settings
from edged.locate.tracker import SHORTEST_STEP_S, Tracker

CHOICES: dict[str, tuple[Any, ...]] = {
    "stay_s": (4.0, 8.0, 15.0, 30.0, 60.0, 120.0, 300.0, 800.0),
    "weight": (0.1, 0.15, 0.25, 0.35, 0.5, 0.7, 1.0, 1.4, 2.0, 3.0),
    "switch_odds": (1.0, 1.5, 3.0),
    "motion_to_leave": (0.0, 1.0, 2.0, 3.0),
    "motion_to_weight": (0.0, 0.5, 1.0),
}
USUAL_SHARPNESS = 1.1  # the best weight times the blend's own sharpness is about this at every site tried
WORTH_IT = 0.997  # a change must cut the loss at least to this
DOOR_SHARE = 0.1  # of the loss, at least, falls on the three scans after each door
FLAP_COST = 0.2  # a needless change of room, in wrong scans


@dataclass(frozen=True)
class Evidence:
    """What the heads said at each step of the walks."""

    probabilities: NDArray[np.float32]
    motion: NDArray[np.float32]  # 1 where it is not known
    misfit: NDArray[np.float32]


class Tracked(NamedTuple):
    room: Indices
    confidence: NDArray[np.float64]
    signs: NDArray[np.float64]


def usual(sharpness: float) -> Settings:
    """For a survey with no walks to tune on, and the start of the search for one that has them."""
    return Settings(weight=round(min(max(USUAL_SHARPNESS / sharpness, 0.3), 2.0), 2))


def tune(
    walks: Walks, evidence: Evidence, doors: bayes.Belief | None, start: Settings
) -> tuple[Settings, float]:
    """Change one setting at a time while that pays. Returns the settings and their loss."""
    best = start
    while True:
        tried = [
            best,
            *(replace(best, **{name: value}) for name, values in CHOICES.items() for value in values),
        ]
        losses = _losses(walks, evidence, doors, tried)
        if losses.min() >= WORTH_IT * losses[0]:
            return best, float(losses[0])
        best = tried[losses.argmin()]


def _losses(walks: Walks, evidence: Evidence, doors: bayes.Belief | None, tried: Sequence[Settings]) -> Any:
    """Runs all the walks side by side, under all the settings at once."""
    columns = {name: [getattr(one, name) for one in tried] for name in CHOICES}
    settings = SimpleNamespace(**{name: np.array(values)[:, None, None] for name, values in columns.items()})
    firsts = np.flatnonzero(~walks.follows)
    lengths = np.diff(firsts, append=len(walks.t))
    firsts, lengths = firsts[np.argsort(-lengths)], np.sort(lengths)[::-1]
    elapsed_s = np.maximum(np.abs(np.diff(walks.t, prepend=0)), SHORTEST_STEP_S)[:, None]
    motion = np.clip(evidence.motion, *MOTION_RANGE)[:, None]
    entered = walks.follows & changes(walks.room)
    near_door = np.convolve(entered, np.ones(3))[:-2] > 0
    cost = 1 + near_door * max(0, DOOR_SHARE / max(near_door.mean(), 1e-9) - 1)

    belief = np.tile(evidence.probabilities[firsts].astype(float), (len(tried), 1, 1))
    said, loss, flips = belief.argmax(axis=2), np.zeros(len(tried)), np.zeros(len(tried))
    for taken in range(1, lengths[0]):
        steps = firsts[lengths > taken] + taken
        going, likelihood = len(steps), evidence.probabilities[steps]
        belief = bayes.advance(
            belief[:, :going], likelihood, elapsed_s[steps], motion[steps], settings, doors
        )
        held = np.take_along_axis(belief, said[:, :going, None], axis=2)
        switch = (belief.max(axis=2, keepdims=True) > settings.switch_odds * held)[..., 0]
        said = np.where(switch, belief.argmax(axis=2), said[:, :going])
        loss += (said != walks.room[steps]) @ cost[steps]
        flips += switch.sum(axis=1)
    return (loss + FLAP_COST * np.maximum(flips - entered.sum(), 0) + 1) / cost.sum()


def track(walks: Walks, evidence: Evidence, described: Mapping[str, Any]) -> Tracked:
    """The daemon's own tracker, along the walks."""
    tracker = Tracker(evidence.probabilities.shape[1], described, Settings(**described["settings"]))
    steps = (walks.t.tolist(), evidence.probabilities, evidence.motion.tolist(), evidence.misfit.tolist())
    results = []
    for follows, *step in zip(walks.follows.tolist(), *steps, strict=True):
        if not follows:
            tracker.reset()
        confidence = tracker.update(*step)
        results.append((tracker.room, confidence, tracker.signs))
    return Tracked(*map(np.array, zip(*results, strict=True)))
