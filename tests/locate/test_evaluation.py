from dataclasses import replace

from edged.locate.evaluation import evaluate
from tests.service.harness import model_of, survey


def test_a_label_in_another_letter_case_is_the_models_room():
    evaluation = evaluate(model_of(), [replace(scan, room=scan.room.title()) for scan in survey(day=1)])
    assert evaluation.by_room() == {"hall": (30, 0), "kitchen": (30, 0), "study": (30, 0)}


def test_another_device_in_another_room_is_no_change_of_room():
    scans = [replace(scan, session=None, device=scan.room) for scan in survey(day=1)]
    figures = evaluate(model_of(), scans).figures()
    assert (figures["true_changes"], figures["reported_changes"]) == (0, 0)


def test_scans_that_were_trained_on_are_counted_even_in_one_session_with_later_ones():
    scans = [replace(scan, session=None) for scan in survey() + survey(day=1)]
    assert evaluate(model_of(), survey(day=-1) + scans).figures()["trained_on_scans"] == 90
