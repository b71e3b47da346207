"""`fundoscope train`."""

import os
import shutil
from pathlib import Path

from fundoscope.clinical.terms import Population
from fundoscope.cohorts.cohort import read_cohort
from fundoscope.errors import InputError
from fundoscope.files import OneOrMore, StrPath, as_paths, make_own_folder
from fundoscope.models.card import Card, Method
from fundoscope.models.file import check_destination, save_model
from fundoscope.models.record import read_record, write_record
from fundoscope.training.dataset import gather_dataset
from fundoscope.training.features import FeatureCache
from fundoscope.training.kind import kind_of
from fundoscope.training.plan import amended, choose_study
from fundoscope.training.selection import fit_best
from fundoscope.training.start import Start, require_pytorch
from fundoscope.training.trainer import trainable


def train(
    study: StrPath,
    tables: OneOrMore,
    *,
    out: StrPath,
    label: str | None = None,
    method: Method = "probe",
    backbone: OneOrMore = (),
    population: Population | str | None = None,
    epochs: int | None = None,
    size: int | None = None,
    seed: int = 0,
) -> Card:
    """Train a model on labelled photographs, write it to `out`, and return its card.

    `study` is a built-in name, a TOML file or, with `label` or class folders, a name of your own.
    Of several backbones, the one that validates best is kept. An interrupted fine-tuning resumes
    when it is run again.
    """
    model_path, table_paths = Path(out), as_paths(tables)
    backbones = [str(path) for path in as_paths(backbone)]
    _check_options(method=method, seed=seed)
    check_destination(model_path, inputs=map(Path, backbones))
    entries = read_cohort(table_paths)

    plan, entries = choose_study(os.fspath(study), entries, label=label)
    plan = amended(
        plan,
        population=population or plan.population,
        view={} if size is None else {"size": size},
        schedule={} if epochs is None else {"epochs": epochs},
    )
    starts = [Start(amended(plan, backbone=name), seed) for name in backbones or [plan.backbone]]
    if method == "finetune" or not all(start.model for start in starts):
        require_pytorch()

    dataset = gather_dataset(entries, plan.findings)
    dataset = dataset.with_validation(share=plan.schedule.validation, seed=seed)
    plan = trainable(plan, dataset)
    kind = kind_of(dataset, plan)
    folder = make_own_folder(model_path.with_name(f"{model_path.name}.training"))
    model = fit_best(
        plan, dataset, starts=starts, method=method, folder=folder, cache=FeatureCache()
    )
    model = kind.stamp(model)
    # An encoder remembers the photographs of the model that it came from.
    inherited = [row for name in backbones for row in read_record(Path(name)) or ()]
    write_record(model_path, [*inherited, *dataset.record("training")])
    save_model(model, model_path)
    shutil.rmtree(folder)
    return model.card


def _check_options(*, method: str, seed: int) -> None:
    if method not in ("probe", "finetune"):
        raise InputError(f"The method is {method!r}. Give probe or finetune.")
    if not 0 <= seed < 2**32:
        raise InputError(f"The seed is {seed}. Give a whole number from 0 to {2**32 - 1}.")
