"""From one photograph to its result."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fundoscope.clinical.programme import Programme, load_programme
from fundoscope.clinical.terms import Population, Status
from fundoscope.cohorts.entry import Entry
from fundoscope.errors import refuse_if_any
from fundoscope.photos.field import Crop, read_crop
from fundoscope.photos.photograph import UnreadableError
from fundoscope.screening.judgement import Judgement
from fundoscope.screening.panel import Panel, Reading
from fundoscope.screening.result import Result
from fundoscope.studies.schema import ABOUT_THE_PHOTOGRAPH


@dataclass(frozen=True, kw_only=True)
class Examination:
    """A result with the bulky things that it came from. Keep only what you need of them."""

    result: Result
    crop: Crop | None = None
    readings: Sequence[Reading] = ()

    def heatmap(self, finding: str) -> NDArray[np.float32]:
        """A coarse grid over `crop`, from 0 to 1."""
        # Of two models with this finding, the one whose answer stands.
        reading = max(
            (r for r in reversed(self.readings) if finding in r.answers),
            key=lambda r: (r.answers[finding] is self.result.answers.get(finding), r.accepted),
        )
        return reading.model.heatmap(finding, reading.encoding)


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
            crops = {size: read_crop(entry.path, size=size) for size in self.panel.sizes}
        except UnreadableError as error:
            entry, fault = entry.with_header(error.header), f"Cannot read the file: {error}"
            return Examination(result=Result(entry=entry, status=Status.UNREADABLE, fault=fault))
        crop, readings = crops[max(crops)], self.panel.read(crops)
        result = self.judge(entry.with_header(crop.header), crop, readings)
        return Examination(result=result, crop=crop, readings=readings)

    def judge(self, entry: Entry, crop: Crop, readings: Sequence[Reading]) -> Result:
        return Judgement(
            entry=entry,
            crop=crop,
            readings=readings,
            programme=self.programme,
            declared=self.population,
        ).result()
