"""Which transmitters are too faint to be worth a column. On a large site, they are nearly half."""

import numpy as np

from edged.learn.examples import Examples
from edged.learn.survey import Survey

ALWAYS_KEPT = 128  # with fewer, even the faint ones lowered the error
KEPT_SHARE = 0.95  # of all that is heard, each room counting alike


def faint_access_points(survey: Survey) -> list[tuple[str, str]]:
    """As `Survey.without` takes them. A sweep's carriers all stay: leaving any out raised its error."""
    if "wifi" not in survey.radios:
        return []
    examples = Examples.of(survey, "wifi")
    level = examples.by_room.level
    share = (level / np.maximum(level.sum(axis=1, keepdims=True), 1)).sum(axis=0)
    loudest_first = np.argsort(-share, kind="stable")
    enough = 1 + np.searchsorted(np.cumsum(share[loudest_first]), KEPT_SHARE * share.sum())
    faint = loudest_first[max(ALWAYS_KEPT, int(enough)) :]
    return [("wifi", examples.readings.transmitters[column]) for column in faint]
