"""What models make of one photograph, before it is judged."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from fundoscope.clinical.terms import Population
from fundoscope.models.anatomy import Anatomy
from fundoscope.models.encoder import Encoding
from fundoscope.models.model import Model
from fundoscope.models.structures import Outline, best_outlines
from fundoscope.photos.crop import Crop, Fundus
from fundoscope.screening.result import Answer


@dataclass(frozen=True, kw_only=True, eq=False)
class Reading:
    """One model's view of one photograph."""

    model: Model
    bundled: bool
    crop: Crop
    encoding: Encoding
    accepted: bool
    answers: dict[str, Answer]
    anatomy: Anatomy | None = None
    """From a U-Net."""

    @property
    def of_disc(self) -> bool:
        return self.model.views_disc

    def suits(self, population: Population) -> bool:
        """The model knows this kind of picture, and is for this population."""
        return self.accepted and self.model.is_for(population)


@dataclass(frozen=True, kw_only=True)
class Readings:
    """All that a panel made of one photograph."""

    fundus: Fundus
    each: Sequence[Reading]
    """The bundled screening model's first. A model of the disc has none if no disc is in view."""
    population: Population
    anatomy: Anatomy
    """From the bundled U-Net, and from each of the user's that knows such photographs."""

    def of(self, model: Model) -> Reading | None:
        return next((reading for reading in self.each if reading.model is model), None)

    def outlines(self, names: Collection[str], bundled: Sequence[Model]) -> dict[str, Outline]:
        """Each by the user's model if that knows such photographs, or else by the bundled one."""
        outlines: dict[str, Outline] = {}
        own = [r.model for r in self.each if not r.bundled and r.suits(self.population)]
        for model in (*own, *bundled):
            outlines |= self.outlines_by(model, [name for name in names if name not in outlines])
        return outlines

    def outlines_by(self, model: Model, names: Collection[str]) -> dict[str, Outline]:
        """Only those named, since each takes further passes."""
        own = reading.anatomy if (reading := self.of(model)) else None
        coarse, points = (own.outlines, own.points) if own else ({}, {})
        return best_outlines(model, self.fundus, names, coarse, points)


def reading_of(model: Model, crop: Crop, encoding: Encoding, *, bundled: bool) -> Reading:
    probabilities = model.probabilities(encoding.features[None])
    calls = model.calls(probabilities)
    return Reading(
        model=model,
        bundled=bundled,
        crop=crop,
        encoding=encoding,
        accepted=bool(model.within_gate(encoding.looks, calls)[0]),
        answers={
            name: Answer(tuple(probabilities[name][0].tolist()), int(calls[name][0]))
            for name in model.findings
        },
        anatomy=Anatomy.seen_by(model, encoding, crop) if model.card.study.structures else None,
    )
