"""The screening report: patients by urgency."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fundoscope.clinical.programme import time_frame
from fundoscope.clinical.terms import Eye, Triage
from fundoscope.models.file import LESIONS, bundled_model
from fundoscope.models.structures import Outline
from fundoscope.reports.outlines import colour_of, drawing
from fundoscope.reports.pages import render
from fundoscope.reports.pictures import PictureFolder, heatmap_overlay
from fundoscope.screening.panel import Panel
from fundoscope.screening.result import Result
from fundoscope.screening.screener import Examination, Screener
from fundoscope.screening.visits import Visit, deciding
from fundoscope.studies.schema import ABOUT_THE_PHOTOGRAPH, Finding

LIKELY_DR = 0.5
"""Lesions are outlined only from here on: it takes long, and a healthy eye would get false ones."""


@dataclass(frozen=True, slots=True)
class Illustration:
    picture: str
    heatmaps: dict[str, str]
    """By finding."""
    drawing: str | None
    drawn: tuple[str, ...]
    """The structures that the drawing shows."""


def lesions_to_draw(result: Result) -> list[str]:
    answer = result.answers.get("referable_dr")
    if answer and answer.call and answer.probabilities[1] >= LIKELY_DR:
        return list(bundled_model(LESIONS).card.study.masks)
    return []


def illustrate(
    examination: Examination, outlines: Mapping[str, Outline], pictures: PictureFolder
) -> Illustration | None:
    """`outlines` are drawn with those that the examination already has."""
    if not examination.readings or not examination.crop:
        return None
    # Only for what was found: a heatmap is always hottest somewhere, even on a healthy eye.
    found = [s.finding for s in examination.result.signs if s.finding not in ABOUT_THE_PHOTOGRAPH]
    heatmaps = {name: heatmap_overlay(examination.heatmap(name)) for name in found}
    points = examination.result.points
    known = examination.readings.anatomy.outlines if points else {}
    outlines = {
        name: outline for name, outline in {**known, **outlines}.items() if outline.diameter
    }
    drawn = (*outlines, *(name for name, point in points.items() if point and name not in outlines))
    svg = pictures.add_drawing(drawing(examination.crop, outlines, points)) if drawn else None
    return Illustration(pictures.add(examination.crop.pixels), heatmaps, svg, drawn)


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
            "bothEyes": visit.in_both_eyes,
            "photographs": [
                _photograph(result, visit, illustrations[id(result)], findings)
                for eye in (*Eye, None)
                for result in visit.of_eye(eye)
            ],
        }
        for visit in visits
    ]
    counts = Counter(visit.triage for visit in visits)
    titles = {
        name: structure.title or name
        for model in screener.panel.models
        for name, structure in (*model.card.study.points.items(), *model.card.study.masks.items())
    }
    return render(
        "screening.html",
        data={
            "patients": patients,
            "steps": list(steps),
            "structures": {name: [title, colour_of(name)] for name, title in titles.items()},
            "findings": [finding.title or name for name, finding in findings.items()],
        },
        counts={triage: counts[triage] for triage in Triage},
        photographs=sum(len(visit.results) for visit in visits),
        programme=screener.programme,
        models=[model.name for model in screener.panel.models],
        terms=_terms(screener.panel),
    )


def _terms(panel: Panel) -> dict[str, list[str]]:
    """The models under each statement of terms."""
    terms: dict[str, list[str]] = {}
    for model in panel.models:
        for statement in model.card.terms:
            terms.setdefault(statement, []).append(model.name)
    return terms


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
        "drawing": illustration and illustration.drawing,
        "drawn": illustration.drawn if illustration else (),
        "unseen": [name for name, point in result.points.items() if not point],
        "mixUp": result.mix_up,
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
