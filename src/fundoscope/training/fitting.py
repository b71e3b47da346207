"""Fitting one model: from a study, a dataset and an encoder to calibrated heads and a gate."""

import logging
from collections import Counter
from pathlib import Path

import numpy as np

from fundoscope import __version__
from fundoscope.errors import InputError
from fundoscope.models.card import Card, Epoch, Training
from fundoscope.models.encoder import Encoder
from fundoscope.models.model import Model
from fundoscope.photos.exposure import SMALLEST_FIELD
from fundoscope.studies.labels import UNKNOWN
from fundoscope.studies.schema import (
    ABOUT_THE_PHOTOGRAPH,
    PICTURED_SIDE,
    Method,
    Study,
    mask_head,
    point_head,
)
from fundoscope.training.calibration import fit_operating_points, score, shortfall
from fundoscope.training.dataset import Dataset
from fundoscope.training.examples import Example, labels_of, with_spoiled_copies
from fundoscope.training.features import FeatureCache
from fundoscope.training.fences import fit_fence
from fundoscope.training.placing import with_mask_thresholds
from fundoscope.training.probe import fit_head
from fundoscope.training.start import Start

log = logging.getLogger(__name__)

ENOUGH_FOR_A_GATE = 1500
VARIED_FOR_A_GATE = 300


def trainable(study: Study, dataset: Dataset) -> Study:
    """The study without the findings that the dataset cannot teach."""
    examples = with_spoiled_copies(np.flatnonzero(~dataset.validation), study, seed=0)
    labels = labels_of(examples, dataset, study.findings)
    kept, unlabelled = {}, []
    for name, finding in study.findings.items():
        present = np.unique(labels[name][labels[name] != UNKNOWN]).tolist()
        absent = [label for number, label in enumerate(finding.classes) if number not in present]
        if (dataset.labels[name] == UNKNOWN).all():
            unlabelled.append(name)
        elif len(present) < 2:
            log.warning("Left out %s: its training photographs are all of one class.", name)
        else:
            kept[name] = finding
            if absent:
                log.warning("%s has no example of %s, and cannot call it.", name, ", ".join(absent))
    for name, finding in kept.items():
        if name not in ABOUT_THE_PHOTOGRAPH and not finding.auxiliary and finding.normal:
            own, sites = dataset.labels[name], dataset.sites
            ill, well = own >= finding.first_positive, np.isin(own, range(finding.first_positive))
            if one_sided := sorted(set(sites[ill]) - set(sites[well])):
                log.warning(
                    "%s has only positives at %s, so the model may learn that camera instead.",
                    name,
                    ", ".join(one_sided),
                )
    marks = [dataset.marks[row] for row in np.flatnonzero(~dataset.validation)]
    masks = {n: m for n, m in study.masks.items() if any(own.masks.get(n) for own in marks)}
    points = {n: p for n, p in study.points.items() if any(own.points.get(n) for own in marks)}
    whole, study = study, study.model_copy(update={"masks": masks, "points": points})
    unlabelled += [name for name in whole.structures if name not in study.structures]
    if unlabelled:
        log.info("Left out %s: the tables have no labels for them.", ", ".join(unlabelled))
    if whole.structures and not study.structures:
        raise InputError("There is nothing to train: no training photograph has a mask or a point.")
    if not study.structures and all(finding.auxiliary for finding in kept.values()):
        raise InputError("There is nothing to train: no finding has examples of two classes.")
    return study.keeping(kept)


def fit(
    study: Study,
    dataset: Dataset,
    *,
    start: Start,
    method: Method,
    folder: Path,
    cache: FeatureCache,
) -> Model:
    """`study` is `trainable`. Fine-tuning keeps its checkpoints in `folder`."""
    seed, schedule = start.seed, study.schedule
    findings = {name: f for name, f in study.findings.items() if not f.auxiliary}
    rows = np.flatnonzero(~dataset.validation)
    epochs: tuple[Epoch, ...] = ()
    if method == "finetune":
        network = start.network()
        from fundoscope.training.export import to_graph
        from fundoscope.training.finetune import finetune

        tuned = finetune(network, study, dataset, heads=start.heads, seed=seed, folder=folder)
        encoder = Encoder(to_graph(tuned.network, study.view.size), study.view)
        heads, epochs = (
            {name: tuned.heads[name] for name in (*findings, *study.structures)},
            tuned.epochs,
        )
        rows = rows[:ENOUGH_FOR_A_GATE]  # In the order of their digests, so a random sample.
    else:
        encoder = start.encoder

    # From here on the numbers come from the graph that is saved, so screening repeats them.
    examples = with_spoiled_copies(rows, study, seed)
    examples += with_spoiled_copies(np.flatnonzero(dataset.validation), study, seed)
    features = cache.encode(encoder, dataset, examples)
    labels = labels_of(examples, dataset, findings)
    origins = np.array([example.row for example in examples])
    held = dataset.validation[origins]
    # Diseases are called on sound photographs, so spoiled ones have no say in heads or thresholds.
    sound = np.array([example.fault is None for example in examples])
    for name in findings.keys() - set(ABOUT_THE_PHOTOGRAPH):
        labels[name][~sound] = UNKNOWN
    if method == "probe":
        heads = {
            name: fit_head(
                features.pooled,
                labels[name],
                held,
                classes=len(f.classes),
                balance=schedule.balance,
            )
            for name, f in findings.items()
        }

    logits = {name: heads[name].logits(features.pooled[held]) for name in findings}
    truth = {name: values[held] for name, values in labels.items()}
    points = fit_operating_points(findings, logits, truth, dataset.sites[origins][held])
    groups = np.array(dataset.groups)[origins][held]
    for name, finding in findings.items():
        if name != PICTURED_SIDE and (lack := shortfall(finding, truth[name], groups)):
            log.warning("The threshold of %s cannot be relied on: validation has %s.", name, lack)
    card = Card(
        fundoscope_version=__version__,
        study=study.keeping(findings).model_copy(
            update={"backbone": start.architecture, "view": encoder.view}
        ),
        terms=tuple(dict.fromkeys(filter(None, (*start.terms, study.terms)))),
        smallest_field=min(SMALLEST_FIELD, int(0.9 * np.quantile(dataset.field_widths, 0.05))),
        training=_summary(dataset, study.keeping(findings), start, method, epochs),
        operating_points=points,
        scores=score(findings, points, logits, truth),
    )
    # Augmented copies stand in for the cameras that the gate has yet to meet.
    varied = [Example(row, seed=row, augmented=True) for row in rows[:VARIED_FOR_A_GATE].tolist()]
    looks = cache.encode(encoder, dataset, examples + varied).looks
    gate = {name: fit_fence(values) for name, values in looks.items()}
    model = Model(card=card, encoder=encoder, heads=heads, gate=gate)
    return with_mask_thresholds(model, dataset) if study.structures else model


def _summary(
    dataset: Dataset,
    study: Study,
    start: Start,
    method: Method,
    epochs: tuple[Epoch, ...],
) -> Training:
    splits = {"training": ~dataset.validation, "validation": dataset.validation}
    groups = np.array(dataset.groups)
    return Training(
        method=method,
        start=start.description,
        seed=start.seed,
        photographs={name: int(rows.sum()) for name, rows in splits.items()},
        patients={name: len(set(groups[rows])) for name, rows in splits.items()},
        sites=dict(sorted(Counter(dataset.sites.tolist()).items())),
        labels={
            name: {
                label: int((dataset.labels[name] == number).sum())
                for number, label in (*enumerate(finding.classes), (UNKNOWN, "(unknown)"))
            }
            for name, finding in study.findings.items()
        },
        marked={mask_head(n): sum(n in m.masks for m in dataset.marks) for n in study.masks}
        | {point_head(n): sum(n in m.points for m in dataset.marks) for n in study.points},
        epochs=epochs,
    )
