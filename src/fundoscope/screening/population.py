"""Whether a photograph is of an adult or an infant."""

import datetime
from collections.abc import Sequence

from fundoscope.clinical.terms import Population
from fundoscope.cohorts.entry import Entry
from fundoscope.screening.reading import Reading
from fundoscope.studies.schema import INFANT


def stated_population(entry: Entry) -> Population | None:
    # Whoever is under a year old today was so in any photograph.
    taken = entry.date or datetime.date.today()
    if entry.birth_date and (taken - entry.birth_date).days <= 366:
        return Population.INFANT
    return entry.population


def pictured_population(readings: Sequence[Reading]) -> Population:
    """By the models that know this kind of picture. The bundled screening model's comes first."""
    accepted = [reading for reading in readings if reading.accepted]
    if not (telling := [reading for reading in accepted if INFANT in reading.answers]):
        known_to = {r.model.card.study.population for r in accepted if not r.bundled} - {None}
        if known_to or not accepted:
            return Population.INFANT if Population.INFANT in known_to else Population.ADULT
        # Outside its gate, but the others know both populations and cannot tell them apart.
        telling = [readings[0]]
    return Population.INFANT if telling[-1].answers[INFANT].call else Population.ADULT
