"""The models that screen together."""

from collections.abc import Sequence
from dataclasses import dataclass

from fundoscope.errors import InputError
from fundoscope.models.encoder import Encoding
from fundoscope.models.file import bundled_model
from fundoscope.models.model import Model
from fundoscope.photos.field import Crop
from fundoscope.screening.result import Answer
from fundoscope.studies.schema import ABOUT_THE_PHOTOGRAPH


@dataclass(frozen=True, kw_only=True, eq=False)
class Reading:
    """One model's view of one photograph."""

    model: Model
    encoding: Encoding
    accepted: bool
    answers: dict[str, Answer]


class Panel:
    """The bundled model and the user's own, which replace its findings of the same name."""

    def __init__(self, own: Sequence[Model] = ()) -> None:
        self.models = (bundled_model(), *own)
        self.findings = dict(self.models[0].findings)
        owners: dict[str, str] = {}
        for model in own:
            for name, finding in model.findings.items():
                if name in owners and name not in ABOUT_THE_PHOTOGRAPH:
                    raise InputError(
                        f"The models '{owners[name]}' and '{model.name}' both give {name}."
                        " Screen with one of them; `evaluate` compares two."
                    )
                if (classes := self.findings.get(name, finding).classes) != finding.classes:
                    raise InputError(
                        f"To replace {name}, the model '{model.name}' needs its classes"
                        f" {', '.join(classes)}. Train it again under another name."
                    )
                self.findings[name], owners[name] = finding, model.name

    @property
    def sizes(self) -> list[int]:
        return sorted({model.encoder.view.size for model in self.models})

    def read(self, crops: dict[int, Crop]) -> list[Reading]:
        """Models with the same encoder share one pass."""
        encodings: dict[str, Encoding] = {}
        readings = []
        for model in self.models:
            encoder = model.encoder
            identity = encoder.identity
            if identity not in encodings:
                encodings[identity] = encoder.encode(crops[encoder.view.size].pixels)
            encoding = encodings[identity]
            probabilities = model.probabilities(encoding.features[None])
            calls = model.calls(probabilities)
            answers = {
                name: Answer(tuple(probabilities[name][0].tolist()), int(calls[name][0]))
                for name in model.findings
            }
            readings.append(
                Reading(
                    model=model,
                    encoding=encoding,
                    accepted=bool(model.within_gate(encoding.looks, calls)[0]),
                    answers=answers,
                )
            )
        return readings
