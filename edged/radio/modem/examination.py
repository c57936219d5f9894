"""One look at a modem, for `edged doctor`."""

import asyncio
from dataclasses import dataclass

from edged.radio.modem.catalogue import chosen_profiles, likeliest
from edged.radio.modem.rota import Rota
from edged.radio.modem.session import open_session
from edged.radio.modem.settings import ModemSettings
from edged.radio.modem.source import take_turn
from edged.radio.source import boottime


@dataclass(frozen=True, slots=True)
class Examination:
    identity: str
    profile: str | None  # None if no profile knows this modem, and no survey heard a cell
    surveys: tuple[str, ...]  # the one that heard a cell; empty if none did
    sim: str  # ready, absent, locked or unknown
    transmits: bool  # False only when it is known that it cannot join a network


async def examine(settings: ModemSettings) -> Examination:
    """Identify the modem, and try its surveys until one hears a cell. That may take a sweep's time."""
    profiles = await asyncio.to_thread(chosen_profiles, settings)
    async with open_session(settings) as session:
        transmits = session.transmits  # as found, before any survey switches it off
        profiles = likeliest(profiles, session.identity)
        rota, began_t = Rota(profiles, settings.bands), boottime()
        while not rota.working and (turn := rota.next(began_t)):
            await take_turn(turn, rota, session)
    known = [turn.profile for turn in rota.working] or [
        profile for profile in profiles if settings.profile or profile.likeness(session.identity)
    ]
    return Examination(
        identity=session.identity,
        profile=known[0].name if known else None,
        surveys=tuple(turn.survey.name for turn in rota.working),
        sim=session.sim,
        transmits=transmits,
    )
