"""A modem as a source of scans."""

import asyncio
from collections.abc import AsyncGenerator

from edged.errors import EdgedError
from edged.radio.modem.bands import channels
from edged.radio.modem.catalogue import chosen_profiles, likeliest
from edged.radio.modem.rota import Outcome, Rota, Turn
from edged.radio.modem.session import Session, open_session
from edged.radio.modem.settings import ModemSettings
from edged.radio.source import Details, Plan, Source, boottime
from edged.scan import Levels, Ranges, Scan

DEAF_S = 60.0  # a modem that has just started finds its first cell within this
NAME = "modem"


def modem_source(settings: ModemSettings) -> Source:
    return _ModemSource(settings)


class _ModemSource:
    def __init__(self, settings: ModemSettings) -> None:
        self.name = NAME
        self.details = Details(description=settings.port or "")
        self._settings = settings

    async def scans(self, plan: Plan) -> AsyncGenerator[Scan, None]:
        profiles = await asyncio.to_thread(chosen_profiles, self._settings)
        async with open_session(self._settings) as session:
            rota = Rota(likeliest(profiles, session.identity), self._settings.bands)
            heard_t = boottime()
            while True:
                if turn := rota.next(boottime()):
                    scan = await take_turn(turn, rota, session)
                    self._describe(rota, session)
                    if scan:
                        yield scan
                        await plan.rest()
                        heard_t = boottime()
                    continue
                if not rota.working:
                    if not rota.accepted or boottime() - heard_t > DEAF_S:
                        raise _why_deaf(rota, session)
                    yield Scan(boottime(), gsm={}, lte={}, source=NAME, coverage={"gsm": (), "lte": ()})
                await asyncio.sleep(min(rota.next_t() - boottime(), DEAF_S / 2))

    def _describe(self, rota: Rota, session: Session) -> None:
        parts = [session.port.path]
        if working := rota.working:
            parts += [f"profile {working[0].profile.name}", *(turn.survey.name for turn in working)]
        if session.held_for_data:
            parts.append("no sweeps while it carries data")
        parts.append("may transmit" if session.transmits else "only receives")
        self.details.description = ", ".join(parts)
        self.details.counts = {"restarts": session.port.boots} if session.port.boots else {}


async def take_turn(turn: Turn, rota: Rota, session: Session) -> Scan | None:
    """Run the turn's next step, and tell the rota how it went. None if that gave no evidence."""
    step, began_t = turn.step, boottime()
    outcome = await session.run(turn.survey, step)
    t = boottime()
    if not rota.report(turn, outcome, began_t, t):
        if turn.retry_t > t:
            await session.give_up(turn.survey)
        return None
    return Scan(
        t,
        gsm=outcome.heard.get("gsm", {} if step.ranges else None),
        lte=outcome.heard.get("lte"),
        source=NAME,
        duration_s=round(t - began_t, 3),
        coverage=_coverage(turn, step.ranges, outcome),
    )


def _coverage(turn: Turn, asked: Ranges | None, outcome: Outcome) -> dict[str, Ranges]:
    """Where a channel's absence means that it was not heard.

    A neighbour list beside a sweep says nothing of what it leaves out, and nor does a sweep cut short.
    """
    if all(survey.kind != "sweep" for survey in turn.profile.surveys):
        return {}
    heard = {radio: _channels_of(levels) for radio, levels in outcome.heard.items()}
    if turn.survey.kind == "sweep" and outcome.complete:
        if not asked:
            return {}
        if heard.get("gsm", set()) <= set(channels(asked)):
            return {"gsm": asked}
    return {radio: tuple((n, n) for n in sorted(numbers)) for radio, numbers in heard.items()}


def _channels_of(levels: Levels) -> set[int]:
    """An LTE cell's name is its channel, a slash and its PCI."""
    return {int(transmitter.partition("/")[0]) for transmitter in levels}


def _why_deaf(rota: Rota, session: Session) -> EdgedError:
    modem = f"The modem on {session.port.path} ({session.identity or 'it gave no name'})"
    if session.radio_off:
        return EdgedError(f"{modem} has its radio off. Send it AT+CFUN=1, or restart it.")
    if session.held_for_data:
        return EdgedError(
            f"{modem} lists no cell, and is not swept while it carries data. "
            "Take its SIM out, or set may_disconnect = true."
        )
    if rota.accepted:
        return EdgedError(f"{modem} hears no cell. Check its antenna and bands, or restart it.")
    sim = session.sim
    advice = f"Its SIM is {sim}, and some firmware needs one. " if sim in ("absent", "locked") else ""
    return EdgedError(
        f"{modem} refuses every survey. {advice}`edged modem --help` shows how to add a profile."
    )
