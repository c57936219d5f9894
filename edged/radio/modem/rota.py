"""Which survey runs next, with no I/O: of each kind, the richest that works."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from edged.radio.modem.profile import KINDS, Heard, Profile, Step, Survey

FIRST_RETRY_S, LAST_RETRY_S = 10.0, 600.0


@dataclass(frozen=True, slots=True)
class Outcome:
    heard: Heard
    accepted: bool = False  # some command of the step got OK
    complete: bool = False  # all did
    spoke: bool = False  # there were lines, even if only "no service"


@dataclass(eq=False)
class Turn:
    """A survey, and how it has been doing."""

    profile: Profile
    survey: Survey
    steps: list[Step]
    position: int = 0
    working: bool = False
    barren_steps: int = 0
    barren_s: float = 0.0
    retry_s: float = FIRST_RETRY_S
    retry_t: float = -math.inf

    @property
    def step(self) -> Step:
        return self.steps[self.position]


class Rota:
    """A survey that fails gives way to the next, and is tried again at growing intervals."""

    def __init__(self, profiles: Sequence[Profile], bands: Sequence[str]) -> None:
        turns = (
            Turn(profile, survey, list(survey.steps(bands)))
            for kind in KINDS
            for profile in profiles
            for survey in profile.surveys
            if survey.kind == kind
        )
        self.turns = [turn for turn in turns if turn.steps]
        self.accepted = False  # whether the modem has taken any survey at all
        self._due_t = dict.fromkeys(KINDS, -math.inf)

    @property
    def working(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.working]

    def next(self, t: float) -> Turn | None:
        """The turn that is due. Of two kinds, the one that has waited longer, so that neither starves."""
        ready = (turn for turn in self.turns if self._ready_t(turn) <= t)
        return min(ready, key=lambda turn: self._due_t[turn.survey.kind], default=None)

    def next_t(self) -> float:
        return min(map(self._ready_t, self.turns), default=math.inf)

    def report(self, turn: Turn, outcome: Outcome, began_t: float, t: float) -> bool:
        """Move on from a step. True if its outcome is evidence, as silence in one range of a sweep is."""
        turn.position = (turn.position + 1) % len(turn.steps)
        self.accepted |= outcome.accepted
        if outcome.spoke and turn.survey.kind != "pushed":  # the last resort is for modems that never do
            self.turns = [other for other in self.turns if other.survey.kind != "pushed"]
        if outcome.heard:
            self._settle_on(turn)
        else:
            self._count_barren(turn, outcome, t - began_t, t)
        if not (outcome.heard or (turn.working and outcome.complete)):
            return False
        pause_s = turn.survey.pause_s
        if any(other is not turn for other in self.working):
            # The port carries one command at a time, so a long sweep leaves the quick list a third of it.
            pause_s = max(pause_s, (t - began_t) / 2)
        self._due_t[turn.survey.kind] = t + pause_s
        return True

    def _ready_t(self, turn: Turn) -> float:
        return max(turn.retry_t, self._due_t[turn.survey.kind])

    def _settle_on(self, turn: Turn) -> None:
        self.turns = [other for other in self.turns if other.profile is turn.profile]
        for other in self.turns:
            if other.survey.kind == turn.survey.kind:
                other.working = other is turn
        turn.barren_steps, turn.barren_s, turn.retry_s = 0, 0.0, FIRST_RETRY_S

    def _count_barren(self, turn: Turn, outcome: Outcome, took_s: float, t: float) -> None:
        turn.barren_steps += 1
        turn.barren_s += took_s
        ignored = outcome.accepted and not outcome.spoke and not turn.working  # a bare OK to anything
        if ignored or turn.barren_steps == len(turn.steps):
            turn.retry_t = t + max(turn.retry_s, 10 * turn.barren_s)  # a vain survey gets a tenth of the time
            turn.retry_s = min(2 * turn.retry_s, LAST_RETRY_S)
            turn.working, turn.barren_steps, turn.barren_s = False, 0, 0.0
