"""Evidence over time becomes a room, and an honest confidence in it."""

import math
from collections import Counter, deque
from collections.abc import Mapping
from typing import Any

import numpy as np

from edged.locate import bayes
from edged.locate.bayes import MOTION_RANGE, Belief, Settings

SUPPORT_MEMORY = 0.6
SHORTEST_STEP_S = 0.25  # scans stamped with the same second were still taken one after the other


class Tracker:
    """Has no clock and does no I/O. The daemon, replay, evaluation and validation all run this."""

    def __init__(self, room_count: int, described: Mapping[str, Any], settings: Settings) -> None:
        self._settings = settings
        self._doors = bayes.moves(room_count, described["links"])
        self._calibration = described["calibration"]
        self._confusion = None
        if settings.observation == "confusion":
            counts = np.array(described["confusion"], float)
            counts += counts.sum(axis=1, keepdims=True) * 1e-3 / room_count + 1e-9  # no label is impossible
            self._confusion = (counts / counts.sum(axis=1, keepdims=True)).T
        self._one_hot = np.eye(room_count) + 1e-3 / room_count if settings.vote > 1 else None
        self._votes: deque[int] = deque(maxlen=settings.vote)
        self.belief: Belief = np.full(room_count, 1 / room_count)
        self.room = 0
        self.signs: tuple[float, ...] = ()
        self._support = self.belief
        self._t: float | None = None

    def reset(self) -> None:
        self._t = None
        self._votes.clear()

    def update(self, t: float, probabilities: Any, motion: float | None, misfit: float) -> float:
        """Weigh one scan's evidence. Sets `room` and `belief`, and returns the confidence in `room`."""
        probabilities = probabilities.astype(float)  # the filter's powers would underflow float32
        likelihood = self._observe(probabilities)
        if self._t is None or self._settings.observation == "none":
            self.belief, self._support = likelihood / likelihood.sum(), probabilities
            self.room = int(self.belief.argmax())
        else:
            motion = 1.0 if motion is None else min(max(motion, MOTION_RANGE[0]), MOTION_RANGE[1])
            elapsed_s = max(abs(t - self._t), SHORTEST_STEP_S)
            self.belief = bayes.advance(
                self.belief, likelihood, elapsed_s, motion, self._settings, self._doors
            )
            self._support = probabilities + (self._support - probabilities) * SUPPORT_MEMORY
            best = int(self.belief.argmax())
            if best != self.room and self.belief[best] > self._settings.switch_odds * self.belief[self.room]:
                self.room = best
        self._t = t
        # A filter grows certain of a steady mistake. So confidence also asks how strongly the last
        # few scans back the room, and how like the survey they look.
        self.signs = (_logit(self.belief.item(self.room)), _logit(self._support.item(self.room)), misfit)
        bias, for_belief, for_support, for_misfit = self._calibration
        score = bias + for_belief * self.signs[0] + for_support * self.signs[1] + for_misfit * misfit
        return 0.5 + 0.5 * math.tanh(score / 2)

    def _observe(self, probabilities: Belief) -> Belief:
        if self._one_hot is None and self._confusion is None:
            return probabilities
        self._votes.appendleft(int(probabilities.argmax()))
        [(label, _)] = Counter(self._votes).most_common(1)  # a tie goes to the newest
        by_label: Any = self._one_hot if self._confusion is None else self._confusion
        likelihood: Belief = by_label[label]
        return likelihood


def _logit(probability: float) -> float:
    return math.log((probability + 1e-3) / (1.001 - probability))
