"""How each room fares."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

Confusion = Mapping[tuple[str, str | None], int]  # scans by true and estimated room


class RoomScore(NamedTuple):
    right_pct: float
    scans: int
    taken_for: str | None  # the commonest mistake
    taken_for_pct: float


def room_scores(confusion: Confusion) -> dict[str, RoomScore]:
    """Worst first."""
    answers: dict[str, Counter[str | None]] = defaultdict(Counter)
    for (truth, said), count in confusion.items():
        answers[truth][said] = count
    scores = {}
    for room, counts in answers.items():
        scans, right = counts.total(), counts.pop(room, 0)
        [(mistake, count)] = counts.most_common(1) or [(None, 0)]
        scores[room] = RoomScore(100 * right / scans, scans, mistake, 100 * count / scans)
    return dict(sorted(scores.items(), key=lambda item: (item[1].right_pct, item[0])))
