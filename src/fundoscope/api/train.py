"""`fundoscope train`."""

import os
from dataclasses import dataclass
from pathlib import Path

from fundoscope.api.evaluate import Evaluation, evaluate_folds
from fundoscope.clinical.terms import Population
from fundoscope.cohorts.cohort import read_cohort
from fundoscope.errors import InputError
from fundoscope.files import OneOrMore, StrPath, as_paths
from fundoscope.models.card import Card
from fundoscope.models.file import check_destination, save_model
from fundoscope.models.record import read_record, write_record
from fundoscope.reports.evaluation import evaluation_folder
from fundoscope.studies.schema import Method
from fundoscope.training.dataset import gather_dataset
from fundoscope.training.folds import Folds, make_folds
from fundoscope.training.kind import kind_of
from fundoscope.training.plan import amended, choose_study
from fundoscope.training.start import Start, require_pytorch
from fundoscope.training.trainer import Trainer


@dataclass(frozen=True, kw_only=True)
class Trained:
    card: Card
    out: Path
    cross_validation: Evaluation | None
    """Of the out-of-fold predictions."""


def train(
    study: StrPath,
    tables: OneOrMore,
    *,
    out: StrPath,
    label: str | None = None,
    method: Method | None = None,
    backbone: OneOrMore = (),
    folds: Folds | None = None,
    population: Population | str | None = None,
    epochs: int | None = None,
    size: int | None = None,
    seed: int = 0,
) -> Trained:
    """Train a model on labelled photographs, and write it to `out`.

    `study` is a built-in name, a TOML file or, with `label` or class folders, a name of your own.
    `method` is the study's own unless given: for most, "probe".
    Of several backbones, the one that validates best is kept. An interrupted fine-tuning resumes
    when it is run again. `folds`, a number or "site", cross-validates first.
    """
    model_path, table_paths = Path(out), as_paths(tables)
    _check_options(method=method, seed=seed)
    entries = read_cohort(table_paths)

    plan, entries = choose_study(os.fspath(study), entries, label=label)
    plan = amended(
        plan,
        population=population or plan.population,
        view={} if size is None else {"size": size},
        schedule={} if epochs is None else {"epochs": epochs},
    )
    method = method or ("finetune" if plan.structures else plan.method)
    if plan.structures and method == "probe":
        raise InputError("A probe cannot learn masks or points. Give --method finetune, or none.")
    backbones = [str(path) for path in as_paths(backbone)] or [plan.backbone]
    check_destination(model_path, inputs=map(Path, backbones))
    starts = [Start(amended(plan, backbone=name), seed) for name in backbones]
    if method == "finetune" or not all(start.model for start in starts):
        require_pytorch()

    folds_folder = model_path.with_name(f"{model_path.name}.folds")
    if folds is not None:
        evaluation_folder(folds_folder, inputs=table_paths)  # Refused now, if at all.

    dataset = gather_dataset(entries, plan)
    kind = kind_of(dataset, plan)
    plan, dataset = kind.with_quality_check(plan, dataset)
    # An encoder remembers the photographs of the model that it came from.
    inherited = [row for name in backbones for row in read_record(Path(name)) or ()]
    parts = [] if folds is None else make_folds(dataset, folds, seed=seed)
    trainer = Trainer(
        study=plan,
        starts=starts,
        method=method,
        kind=kind,
        inherited=inherited,
        folder=model_path.with_name(f"{model_path.name}.training"),
    )
    cross_validation = None
    if parts:
        fitted = [(fold.name, trainer.fit_fold(fold), fold.held_out) for fold in parts]
        cross_validation = evaluate_folds(fitted, out=folds_folder, inherited=inherited)
    dataset = trainer.split(dataset)
    model = trainer.fit(dataset)

    write_record(model_path, [*inherited, *dataset.record("training")])
    save_model(model, model_path)
    trainer.remove_checkpoints()
    return Trained(card=model.card, out=model_path, cross_validation=cross_validation)


def _check_options(*, method: str | None, seed: int) -> None:
    if method not in (None, "probe", "finetune"):
        raise InputError(f"The method is {method!r}. Give probe or finetune.")
    if not 0 <= seed < 2**32:
        raise InputError(f"The seed is {seed}. Give a whole number from 0 to {2**32 - 1}.")
