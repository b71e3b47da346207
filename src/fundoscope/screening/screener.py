"""From one photograph to its result."""

import logging
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fundoscope.clinical.programme import Programme, load_programme
from fundoscope.clinical.terms import Population, Status
from fundoscope.cohorts.entry import Entry
from fundoscope.errors import refuse_if_any
from fundoscope.models.structures import Outline
from fundoscope.photos.crop import Crop, Fundus, moved
from fundoscope.photos.photograph import UnreadableError
from fundoscope.screening.judgement import Judgement
from fundoscope.screening.panel import Panel
from fundoscope.screening.population import stated_population
from fundoscope.screening.reading import Readings
from fundoscope.screening.result import Result
from fundoscope.studies.schema import ABOUT_THE_PHOTOGRAPH

log = logging.getLogger(__name__)

HEATMAP_SIDE = 64


@dataclass(frozen=True, kw_only=True)
class Examination:
    """A result with the bulky things that it came from. Keep only what you need of them."""

    result: Result
    readings: Readings | None = None
    """None if the file cannot be read."""

    @property
    def crop(self) -> Crop | None:
        return self.readings.each[0].crop if self.readings else None

    def heatmap(self, finding: str) -> NDArray[np.float32]:
        """A coarse grid over `crop`, from 0 to 1."""
        assert self.readings and self.crop
        # Of two models with this finding, the one whose answer stands.
        reading = max(
            (r for r in reversed(self.readings.each) if finding in r.answers),
            key=lambda r: (r.answers[finding] is self.result.answers.get(finding), r.accepted),
        )
        heatmap = reading.model.heatmap(finding, reading.encoding)
        if not reading.of_disc:
            return heatmap
        return moved(heatmap, reading.crop.square, self.crop.square, size=HEATMAP_SIDE)


@dataclass(frozen=True, kw_only=True)
class Screener:
    """Threads may share one."""

    panel: Panel
    programme: Programme
    population: Population | None = None
    """For photographs whose table does not say."""

    def check_programme(self) -> None:
        """A rule under a misspelt name would never apply, and nobody would know."""
        default, problems = load_programme().findings, []
        findings = {n: f for n, f in self.panel.findings.items() if n not in ABOUT_THE_PHOTOGRAPH}
        for name, rule in self.programme.findings.items():
            if rule == default.get(name):
                continue
            if name not in findings and name not in default:
                problems.append(
                    f"The programme has a rule for {name!r}, which is no disease finding. Those"
                    f" are {', '.join(findings)}."
                )
            elif name in findings and (odd := set(rule.classes) - set(findings[name].classes)):
                problems.append(
                    f"The programme names the classes {sorted(odd)} of {name}, whose classes are"
                    f" {', '.join(findings[name].classes)}."
                )
        refuse_if_any(problems)

    def examine(self, entry: Entry) -> Examination:
        try:
            fundus = Fundus(entry.path)
            entry = entry.with_header(fundus.header)
            readings = self.panel.read(fundus, stated_population(entry) or self.population)
        except UnreadableError as error:
            entry, fault = entry.with_header(error.header), f"Cannot read the file: {error}"
            return Examination(result=Result(entry=entry, status=Status.UNREADABLE, fault=fault))
        return Examination(result=self.judge(entry, readings), readings=readings)

    def judge(self, entry: Entry, readings: Readings) -> Result:
        return Judgement(
            entry=entry,
            readings=readings.each,
            anatomy=readings.anatomy,
            unread=[model for model in self.panel.own if not readings.of(model)],
            programme=self.programme,
            population=readings.population,
        ).result()

    def outlines(self, examination: Examination, names: Collection[str]) -> dict[str, Outline]:
        """None of a picture that is no fundus."""
        if not examination.readings or examination.result.status is Status.NOT_FUNDUS:
            return {}
        try:
            return examination.readings.outlines(names, self.panel.bundled)
        except UnreadableError as error:  # Fine masks read the file again, and it may have gone.
            log.warning("No masks for %s: %s.", examination.result.entry.image, error)
            return {}
