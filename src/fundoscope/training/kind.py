"""What kind of photographs a model learns from, as `screen` would see them."""

import logging
from collections import Counter
from dataclasses import dataclass, replace

from fundoscope.clinical.programme import load_programme
from fundoscope.clinical.terms import Population
from fundoscope.models.model import Model
from fundoscope.screening.panel import Panel
from fundoscope.screening.screener import Screener
from fundoscope.studies.labels import UNKNOWN
from fundoscope.studies.schema import FULL_VIEW, GRADABLE, Study
from fundoscope.training.dataset import Dataset
from fundoscope.workers import in_parallel

log = logging.getLogger(__name__)

SAMPLE = 32
USUAL = 0.3
"""No clinic labels this share of bad photographs: a check that fails so many does not suit them."""


@dataclass(frozen=True, kw_only=True)
class Kind:
    population: Population | None
    """None if they are of both."""
    waives: tuple[str, ...]

    def stamp(self, model: Model) -> Model:
        study = model.card.study.model_copy(update={"population": self.population})
        card = model.card.model_copy(update={"study": study, "waives": self.waives})
        return replace(model, card=card)


def kind_of(dataset: Dataset, study: Study) -> Kind:
    taught = [name for name in study.findings if (dataset.labels[name] != UNKNOWN).any()]
    checks = [name for name in (GRADABLE, FULL_VIEW) if name not in taught]
    if study.population and not checks:
        return Kind(population=study.population, waives=())
    screener = Screener(panel=Panel(), programme=load_programme())
    sample = dataset.entries[:SAMPLE]  # In the order of their digests, so a random one.
    seen = list(in_parallel(screener.examine, sample, "Sampling"))

    population = study.population
    if not population:
        counts = Counter(
            e.result.population or e.result.entry.population or Population.ADULT for e in seen
        )
        usual = [name for name, count in counts.items() if count >= USUAL * len(seen)]
        population = usual[0] if len(usual) == 1 else None
        log.info(
            "The model will grade %s; --population changes that.",
            " and ".join(f"{name}s" for name in usual),
        )
    failures = Counter(
        name
        for e in seen
        for reading in e.readings
        for name in checks
        if not reading.answers[name].call
    )
    return Kind(
        population=population, waives=tuple(n for n in checks if failures[n] >= USUAL * len(seen))
    )
