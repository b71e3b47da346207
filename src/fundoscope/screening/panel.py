"""The models that screen together."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from fundoscope.clinical.terms import Population
from fundoscope.errors import InputError
from fundoscope.models.anatomy import Anatomy, disc_crop
from fundoscope.models.encoder import Encoding
from fundoscope.models.file import BUNDLED_MODELS, bundled_model
from fundoscope.models.model import Model
from fundoscope.models.structures import rim_for
from fundoscope.photos.crop import Crop, Fundus
from fundoscope.screening.population import pictured_population
from fundoscope.screening.reading import Reading, Readings, reading_of
from fundoscope.studies.schema import ABOUT_THE_PHOTOGRAPH, Finding


class Panel:
    """The bundled models and the user's own, which replace their findings of the same name."""

    def __init__(self, own: Sequence[Model] = ()) -> None:
        self.bundled, self.own = tuple(map(bundled_model, BUNDLED_MODELS)), tuple(own)
        self.models = (*self.bundled, *self.own)
        self.findings: dict[str, Finding] = {}
        owners: dict[str, str] = {}
        for model in self.models:
            for name, finding in model.findings.items():
                if (classes := self.findings.get(name, finding).classes) != finding.classes:
                    raise InputError(
                        f"To replace {name}, the model '{model.name}' needs its classes"
                        f" {', '.join(classes)}. Train it again under another name."
                    )
                self.findings[name] = finding
        for model in own:
            for name in (*model.findings, *model.card.study.structures):
                if name in owners and name not in ABOUT_THE_PHOTOGRAPH:
                    raise InputError(
                        f"The models '{owners[name]}' and '{model.name}' both give {name}."
                        " Screen with one of them; `evaluate` compares two."
                    )
                owners[name] = model.name
        self.points = list(dict.fromkeys(n for m in self.models for n in m.card.study.points))

    def is_bundled(self, model: Model) -> bool:
        return any(model is other for other in self.bundled)

    def read(self, fundus: Fundus, known: Population | None) -> Readings:
        """Models with the same encoder share one pass. A `known` population is not asked for."""
        whole, encodings = cache(fundus.crop), dict[str, Encoding]()

        def reading(model: Model, crop: Crop) -> Reading:
            if (identity := model.encoder.identity) not in encodings:
                encodings[identity] = model.encoder.encode(crop.pixels)
            return reading_of(model, crop, encodings[identity], bundled=self.is_bundled(model))

        # A bundled model with only fine masks has nothing to say until they are asked for.
        asked = [m for m in self.bundled if m.findings] + list(self.own)
        each = [
            reading(model, whole(model.encoder.view.size, rim=rim_for(model.card.study)))
            for model in asked
            if not model.views_disc
        ]
        population = known or pictured_population(each)
        anatomies = [r.anatomy for r in each if r.anatomy and (r.bundled or r.suits(population))]
        anatomy = _merged(anatomies)
        familiar = anatomy.is_close_up and any(r.accepted for r in each if r.anatomy)
        for model in (model for model in asked if model.views_disc):
            # A disc that only the bundled U-Net finds can still be swollen.
            square = anatomy.disc_square or anatomies[0].disc_square
            if not self.is_bundled(model):
                square = square or anatomy.likely_disc_square
            if square:
                own = reading(model, disc_crop(fundus, square, model.encoder.view.size))
                if own.bundled:  # The stranger a disc looks in a true fundus, the more it matters.
                    own = replace(own, accepted=each[0].accepted or (familiar and own.accepted))
                each.append(own)
        each.sort(key=lambda reading: not reading.bundled)
        return Readings(fundus=fundus, each=each, population=population, anatomy=anatomy)


def _merged(anatomies: Sequence[Anatomy]) -> Anatomy:
    return Anatomy(
        field=anatomies[0].field,
        points={name: point for own in anatomies for name, point in own.points.items()},
        outlines={name: outline for own in anatomies for name, outline in own.outlines.items()},
    )
