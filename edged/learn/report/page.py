"""Decides what the scans can honestly say of the model, and fills in the page."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from edged.errors import EdgedError
from edged.learn.report.floor_plan import floor_plan
from edged.learn.report.scores import Confusion, room_scores
from edged.learn.report.signals import SignalTally
from edged.learn.report.timeline import timeline
from edged.locate.evaluation import Evaluation, Step, evaluate
from edged.locate.model import Model
from edged.scan import Scan


def render(model: Model, scans: Iterable[Scan], *, from_store: bool = False) -> str:
    """Scans that are known to be from training are not scored. With no others, its validation stands in."""
    template = _template()
    signals = SignalTally(model.metadata["heads"])
    steps = evaluate(model, map(signals.note, scans)).steps
    trained_on = model.metadata["survey"]
    if from_store or _includes_training(steps, trained_on):
        unseen = [step for step in steps if step.estimate.t > trained_on["newest_t"]]
    else:
        unseen = list(steps)
    test = Evaluation(model, unseen) if unseen else None
    confusion = test.confusion() if test else _validation_confusion(model)
    scores = room_scores(confusion)
    page: str = template.render(
        model=model,
        figures=test and test.figures(),
        validation=model.metadata["validation"],
        scans_left_out=len(steps) - len(unseen),
        scans_in_doubt=sum(step.estimate.t <= trained_on["newest_t"] for step in unseen),
        rooms=sorted({*model.rooms, *scores}),
        untested=sorted({*model.rooms} - {*scores}),
        confusion=confusion,
        scores=scores,
        signals=signals.tables(),
        plan=floor_plan(model.metadata["doors"]),
        walk=timeline(unseen or steps),
        days=test and test.by_day(),
    )
    return page


def _includes_training(steps: Sequence[Step], trained_on: Mapping[str, Any]) -> bool:
    """Times in files may start anywhere, so being older than the model is not enough to tell."""
    older = [step for step in steps if step.estimate.t <= trained_on["newest_t"]]
    has_newest = any(step.estimate.t == trained_on["newest_t"] for step in older)
    return has_newest and Counter(step.truth for step in older) >= Counter(trained_on["scans_by_room"])


def _validation_confusion(model: Model) -> Confusion:
    rows = zip(model.rooms, model.metadata["validation"]["confusion"], strict=True)
    return {(truth, said): n for truth, row in rows for said, n in zip(model.rooms, row, strict=True) if n}


def _template() -> Any:
    try:
        import jinja2
    except ImportError:
        raise EdgedError("The report needs Jinja2. Install edged with its `report` extra.") from None
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return pages.get_template("page.html")
