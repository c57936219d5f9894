"""Notices transmitters that have gone for good, so that their absence stops counting as evidence."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from edged.locate.fingerprint import Vector

REVIEW_EVERY = 16  # readings
MEMORY = 20.0  # expected hearings over which a transmitter's record is averaged
HEALTHY = 0.35  # heard at least this often, against the survey, its absence counts in full
GONE = 0.05
SURVEY_DUE = 0.25  # the share of the survey's hearings that came from transmitters now gone


class Attendance:
    """How often each of a radio's transmitters is heard, against how often the survey heard it there."""

    def __init__(self, transmitters: Sequence[str], presence: Vector) -> None:
        self.transmitters = transmitters
        self.presence = presence  # rooms by transmitters
        self.ratio = np.ones(len(transmitters), np.float32)
        self.trust = self.ratio.copy()
        self._pending: list[tuple[int, Vector, Vector]] = []

    def note(self, room: int, heard: Vector, listened: Vector) -> None:
        self._pending.append((room, heard, listened))
        if len(self._pending) == REVIEW_EVERY:
            rooms, hearings, listenings = map(np.array, zip(*self._pending, strict=True))
            expected = (self.presence[rooms] * listenings).sum(axis=0)
            self.set_ratio((self.ratio * MEMORY + hearings.sum(axis=0)) / (MEMORY + expected))
            self._pending.clear()

    def set_ratio(self, ratio: Vector) -> None:
        self.ratio = np.clip(ratio, 1e-6, 1)
        self.trust = np.minimum(self.ratio / HEALTHY, 1)


class Health:
    """Every radio's attendance. It outlasts sessions, and with `state` and `restore`, restarts."""

    def __init__(self, radios: Mapping[str, Attendance]) -> None:
        self._radios = radios

    def report(self) -> dict[str, Any]:
        """Counts and advice, with no addresses."""
        gone, due = 0, False
        for radio in self._radios.values():
            lost, weight = radio.ratio < GONE, radio.presence.sum(axis=0)
            gone += int(lost.sum())
            due |= bool(weight[lost].sum() > SURVEY_DUE * weight.sum())
        known = sum(len(radio.ratio) for radio in self._radios.values())
        advice = f"{gone} of {known} surveyed transmitters have gone. Survey each room again, then train."
        return {"survey_due": due, "gone": gone, "known": known, "advice": advice if due else None}

    def state(self) -> dict[str, dict[str, float]]:
        return {
            name: {
                key: round(ratio, 3)
                for key, ratio in zip(radio.transmitters, radio.ratio.tolist(), strict=True)
                if ratio < HEALTHY
            }
            for name, radio in self._radios.items()
        }

    def restore(self, state: Mapping[str, Mapping[str, float]]) -> None:
        for name, radio in self._radios.items():
            ratios = state.get(name, {})
            radio.set_ratio(np.array([ratios.get(key, 1.0) for key in radio.transmitters], np.float32))
