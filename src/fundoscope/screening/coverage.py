"""An adult's eye is cleared only when its photographs together show both disc and macula."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

from fundoscope.clinical.terms import Part
from fundoscope.screening.result import Result

BOTH = frozenset(Part)

LACKING = {
    BOTH: "Neither the disc nor the macula is in view: centre the picture between them",
    frozenset([Part.DISC]): "The disc is not in view: centre the picture between disc and macula",
    frozenset([Part.MACULA]): (
        "The macula is not all in view: centre the picture between disc and macula"
    ),
}


def taken_together(results: Sequence[Result]) -> list[Result]:
    """In the same order. A sound photograph of one part is no retake if another shows the rest."""

    def eye(result: Result) -> Hashable | None:
        entry = result.entry
        if not (entry.patient and entry.eye and result.side is entry.eye):
            return None
        return entry.site, entry.patient, entry.eye, result.sitting

    settled: dict[Hashable, set[Part]] = defaultdict(set)
    for result in results:
        settled[eye(result)] |= result.settles

    def completed(result: Result) -> Result:
        if len(result.settles) != 1 or not eye(result) or settled[eye(result)] != BOTH:
            return result
        (rest,) = BOTH - result.settles
        notes = (result.limit, f"Another photograph of this eye shows the {rest}")
        return replace(result, fault="", limit=". ".join(filter(None, notes)))

    return list(map(completed, results))
