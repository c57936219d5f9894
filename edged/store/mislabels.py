"""Finds sessions that were probably recorded under the wrong room."""

from collections.abc import Iterable, Sequence
from statistics import median_high

import numpy as np
from numpy.typing import NDArray

from edged.store.sessions import Visit

FEWEST_SCANS = 5  # for a visit's mean levels to say anything
FLOOR_DBM = -105
# A visit is suspect if another room is this much nearer than its own...
SUSPECT_RATIO = 0.7
# ...and its ratio is this share of the site's usual one, which is low where a room's visits differ anyway.
UNUSUAL_SHARE = 0.4


def suspects(visits: Iterable[Visit]) -> dict[tuple[int, str], str]:
    """For each session and room that is far more like another room than like its own: that other room."""
    judged = [visit for visit in visits if visit["scans"] >= FEWEST_SCANS and visit["levels"]]
    shapes = _shapes(judged)
    rooms = np.array([visit["room"] for visit in judged])
    sessions = np.array([visit["session"] for visit in judged])
    nearest = []
    for shape, visit in zip(shapes, judged, strict=True):
        heard = shape.nonzero()[0]
        # Not a matrix product, whose threads would wait for a free core once for each visit.
        cosine = (shapes[:, heard] * shape[heard]).sum(axis=1)
        distance = np.sqrt(np.maximum(1 - cosine, 1e-6))
        distance[sessions == visit["session"]] = np.inf  # one day and one scanner make any two rooms alike
        own = rooms == visit["room"]
        to_own, to_others = distance[own].min(), np.where(own, np.inf, distance)
        if to_own < np.inf:
            nearest.append((visit, judged[to_others.argmin()]["room"], to_others.min() / to_own))
    usual = median_high(ratio for *_, ratio in nearest) if nearest else 0
    limit = min(SUSPECT_RATIO, UNUSUAL_SHARE * usual)
    return {(visit["session"], visit["room"]): room for visit, room, ratio in nearest if ratio < limit}


def _shapes(visits: Sequence[Visit]) -> NDArray[np.float32]:
    """A row a visit. Strong transmitters count most, and unit length cancels a louder or softer day."""
    column = {key: i for i, key in enumerate({key for visit in visits for key in visit["levels"]})}
    shapes = np.zeros((len(visits), len(column)), np.float32, order="F")  # it is read by columns
    for shape, visit in zip(shapes, visits, strict=True):
        power = np.maximum(np.array(list(visit["levels"].values())) - FLOOR_DBM, 1) ** 1.5
        shape[[column[key] for key in visit["levels"]]] = power / np.linalg.norm(power)
    return shapes
