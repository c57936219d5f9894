from dataclasses import asdict

import numpy as np
import pytest

from edged.learn import tuning
from edged.learn.tracing import softmax
from edged.learn.walks import Walks
from edged.locate import bayes
from edged.locate.bayes import Settings

LINKS = [(0, 1, 1.0), (1, 2, 1.0)]


def noisy_walks(stay_scans):
    rng, step = np.random.default_rng(0), np.arange(3000)
    room = np.array([0, 1, 2, 1])[step // stay_scans % 4]
    walks = Walks(step, room, 2.0 * step, step // 300, step // 300, step < 0, spliced=False, one_visit=False)
    probabilities = softmax(2 * np.eye(3)[room] + 1.4 * rng.normal(size=(3000, 3)))
    probabilities[::300] = np.eye(3)[room[::300]] * 0.7 + 0.1  # tuning does not score a walk's first scan
    return walks, tuning.Evidence(probabilities, rng.uniform(0.5, 1.5, 3000), np.zeros(3000))


def test_tuning_scores_what_the_tracker_does(monkeypatch):
    monkeypatch.setattr(tuning, "FLAP_COST", 0)
    (walks, evidence), settings = noisy_walks(10), Settings(stay_s=30, switch_odds=3)
    [loss] = tuning._losses(walks, evidence, bayes.moves(3, LINKS), [settings])
    said = tuning.track(
        walks, evidence, {"settings": asdict(settings), "links": LINKS, "calibration": [0] * 4}
    )
    assert loss * 3000 == pytest.approx((said.room != walks.room).sum() + 1)


def test_quick_walks_are_smoothed_less_than_long_stays():
    quick, slow = (tuning.tune(*noisy_walks(scans), None, Settings())[0] for scans in (5, 100))
    assert quick.weight / quick.stay_s > slow.weight / slow.stay_s
