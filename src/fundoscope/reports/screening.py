"""The screening report: patients by urgency."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fundoscope.clinical.programme import time_frame
from fundoscope.clinical.terms import Eye, Triage
from fundoscope.reports.pages import render
from fundoscope.reports.pictures import PictureFolder, heatmap_overlay
from fundoscope.screening.result import Result
from fundoscope.screening.screener import Examination, Screener
from fundoscope.screening.visits import Visit, deciding
from fundoscope.studies.schema import ABOUT_THE_PHOTOGRAPH, Finding


@dataclass(frozen=True, slots=True)
class Illustration:
    picture: str
    heatmaps: dict[str, str]
    """By finding."""


def illustrate(examination: Examination, pictures: PictureFolder) -> Illustration | None:
    if examination.crop is None:
        return None
    # Only for what was found: a heatmap is always hottest somewhere, even on a healthy eye.
    found = [s.finding for s in examination.result.signs if s.finding not in ABOUT_THE_PHOTOGRAPH]
    heatmaps = {name: heatmap_overlay(examination.heatmap(name)) for name in found}
    return Illustration(pictures.add(examination.crop.pixels), heatmaps)


def screening_page(
    visits: Sequence[Visit], illustrations: Mapping[int, Illustration | None], screener: Screener
) -> str:
    """`illustrations` are keyed by `id(result)`."""
    findings = {n: f for n, f in screener.panel.findings.items() if n not in ABOUT_THE_PHOTOGRAPH}
    several_sites = len({visit.results[0].entry.site for visit in visits}) > 1
    # The page draws these a few at a time, so that it stays quick however many there are.
    steps: dict[str, int] = {}
    patients = [
        {
            "name": visit.patient,
            "date": str(visit.results[0].entry.date or ""),
            "site": visit.results[0].entry.site if several_sites else "",
            "triage": visit.triage,
            "when": "" if visit.within_days is None else time_frame(visit.within_days),
            "step": steps.setdefault(
                screener.programme.next_step(visit.triage, visit.within_days), len(steps)
            ),
            "gap": visit.gap,
            "photographs": [
                _photograph(result, visit, illustrations[id(result)], findings)
                for eye in (*Eye, None)
                for result in visit.of_eye(eye)
            ],
        }
        for visit in visits
    ]
    counts = Counter(visit.triage for visit in visits)
    return render(
        "screening.html",
        data={
            "patients": patients,
            "steps": list(steps),
            "findings": [finding.title or name for name, finding in findings.items()],
        },
        counts={triage: counts[triage] for triage in Triage},
        photographs=sum(len(visit.results) for visit in visits),
        programme=screener.programme,
        models=screener.panel.models,
    )


def _photograph(
    result: Result, visit: Visit, illustration: Illustration | None, findings: Mapping[str, Finding]
) -> dict[str, object]:
    heatmaps = illustration.heatmaps if illustration else {}
    return {
        "image": result.entry.image,
        "eye": result.entry.eye,
        "triage": result.triage,
        "replaced": bool(result.entry.eye)
        and result not in deciding(visit.of_eye(result.entry.eye)),
        "picture": illustration and illustration.picture,
        "signs": [[sign.says, heatmaps.get(sign.finding)] for sign in result.signs],
        "fault": result.fault,
        "limit": result.limit,
        "answers": [_answer(result, name, finding) for name, finding in findings.items()],
    }


def _answer(result: Result, name: str, finding: Finding) -> tuple[int, str, bool] | None:
    """The chance in percent of the finding or of its class, the call in words, and if positive."""
    if (answer := result.answers.get(name)) is None:
        return None
    chance = answer.probabilities[1 if finding.kind == "binary" else answer.call]
    words = (
        ("no", "yes")[answer.call] if finding.kind == "binary" else finding.in_words(answer.call)
    )
    return round(100 * chance), words, answer.call >= finding.first_positive
