"""Which scans are held out together. Neighbouring scans are near copies, so never a shuffled split."""

from typing import NamedTuple

import numpy as np

from edged.learn.survey import Indices, Survey

FOLDS = 3
BLOCK_SCANS = 40  # a long session gets more blocks, or each would be a part of the room never seen
MOST_IN_ONE_FOLD = 0.7  # of a room's scans; beyond this, too little is left to train on


class Folds(NamedTuple):
    fold: Indices  # by scan; -1 for a room too small to hold anything out
    optimistic: bool  # most rooms had to be cut into blocks of time, since they have one real session


def held_out(survey: Survey, count: int = FOLDS) -> Folds:
    """Whole sessions where a room has several, those close in time together; else blocks of time."""
    firsts = np.flatnonzero(~survey.follows)
    main_room = np.array([np.bincount(rooms).argmax() for rooms in np.split(survey.room, firsts[1:])])
    sizes = np.diff(firsts, append=len(survey.room))
    session_fold = np.zeros(len(firsts), np.intp)
    for room in np.unique(main_room):
        sessions = np.flatnonzero(main_room == room)
        sessions = sessions[np.argsort(survey.t[firsts[sessions]], kind="stable")]
        middles = (np.cumsum(sizes[sessions]) - sizes[sessions] / 2) / sizes[sessions].sum()
        session_fold[sessions] = ((middles * count).astype(int) + room) % count
    fold = np.repeat(session_fold, sizes)
    blocked = 0
    for room in range(len(survey.rooms)):
        scans = np.flatnonzero(survey.room == room)
        if np.bincount(fold[scans]).max() > MOST_IN_ONE_FOLD * len(scans):
            blocks = count * max(1, min(3, len(scans) // (count * BLOCK_SCANS)))
            fold[scans] = np.arange(len(scans)) * blocks // len(scans) % count if len(scans) >= count else -1
            blocked += 1
    return Folds(fold, optimistic=2 * blocked >= len(survey.rooms))
