"""What kind of photographs a model learns from, as `screen` would see them."""

import logging
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from fundoscope.clinical.programme import load_programme
from fundoscope.clinical.terms import Part, Population
from fundoscope.models.model import Model
from fundoscope.screening.panel import Panel
from fundoscope.screening.population import stated_population
from fundoscope.screening.screener import Screener
from fundoscope.studies.labels import UNKNOWN
from fundoscope.studies.schema import GRADABLE, Finding, Study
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
    foreign: bool = False
    """The bundled model refuses them, and so cannot check their quality."""
    waives: tuple[str, ...] = ()

    def with_quality_check(self, study: Study, dataset: Dataset) -> tuple[Study, Dataset]:
        """A model for foreign photographs learns `gradable` too, from spoiled copies of them."""
        if not self.foreign:
            return study, dataset
        if not _labelled(GRADABLE, dataset):
            log.info("The bundled model refuses such photographs, so this one learns `gradable`.")
            gradable = np.ones(len(dataset), np.int64)
            for name, finding in study.findings.items():
                if finding.ungradable:
                    gradable[dataset.labels[name] == 0] = 0
            dataset = replace(dataset, labels=dataset.labels | {GRADABLE: gradable})
        changes = {
            "findings": {GRADABLE: Finding(title="Gradable"), **study.findings},
            "schedule": study.schedule.model_copy(update={"spoil": study.schedule.spoil or 0.2}),
        }
        return study.model_copy(update=changes), dataset

    def stamp(self, model: Model) -> Model:
        study = model.card.study.model_copy(update={"population": self.population})
        card = model.card.model_copy(update={"study": study, "waives": self.waives})
        return replace(model, card=card)


def kind_of(dataset: Dataset, study: Study) -> Kind:
    # Masks and points rule nothing out, and a study with labels of quality is its own judge.
    if study.structures or (study.population and _labelled(GRADABLE, dataset)):
        return Kind(population=study.population)
    screener = Screener(panel=Panel(), programme=load_programme())
    sample = dataset.entries[:SAMPLE]  # In the order of their digests, so a random one.
    seen = list(in_parallel(screener.examine, sample, "Sampling"))
    many = USUAL * len(seen)

    population = study.population
    if not population:
        counts = Counter(
            e.result.population or stated_population(e.result.entry) or Population.ADULT
            for e in seen
        )
        usual = [name for name, count in counts.items() if count >= many]
        population = usual[0] if len(usual) == 1 else None
        whom = " and ".join(f"{name}s" for name in usual)
        log.info("The model will grade %s; --population changes that.", whom)

    results = [examination.result for examination in seen]
    graded = [result for result in results if GRADABLE in result.answers]
    foreign = len(results) - len(graded) >= many
    failing = {
        GRADABLE: 0 if foreign else sum(not result.answers[GRADABLE].call for result in graded),
        Part.MACULA: sum(
            Part.MACULA not in e.readings.anatomy.shows
            for e in seen
            if e.readings and GRADABLE in e.result.answers
        ),
    }
    waives = tuple(
        str(name)
        for name, count in failing.items()
        if count >= many and not _labelled(name, dataset)
    )
    return Kind(population=population, foreign=foreign, waives=waives)


def _labelled(name: str, dataset: Dataset) -> bool:
    return name in dataset.labels and bool((dataset.labels[name] != UNKNOWN).any())
