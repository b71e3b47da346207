"""Fine-tuning: the heads first, then all layers."""

import copy
import ctypes
import hashlib
import logging
import math
import platform
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from fundoscope.errors import InputError
from fundoscope.files import replacing
from fundoscope.models.card import Epoch
from fundoscope.models.model import Head
from fundoscope.studies.schema import Study
from fundoscope.training.batches import Batch, Batches
from fundoscope.training.dataset import Dataset
from fundoscope.training.learner import Learner
from fundoscope.training.network import Network

log = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 60


@dataclass(frozen=True, kw_only=True)
class Finetuned:
    network: Network
    heads: dict[str, Head]
    epochs: tuple[Epoch, ...]


def finetune(
    network: Network,
    study: Study,
    dataset: Dataset,
    *,
    heads: Mapping[str, Head],
    seed: int,
    folder: Path,
) -> Finetuned:
    """Return the epoch that validates best, or the last. A rerun resumes from `folder`."""
    _keep_freed_memory()
    batches = Batches(dataset, study, seed=seed, folder=folder)
    run = _Run(Learner(network, study, heads), batches, seed=seed)
    checkpoint = folder / f"{_identity(network, study, dataset, seed)}.checkpoint"
    if checkpoint.exists():
        run.restore(torch.load(checkpoint, map_location=run.device, weights_only=True))
        log.info("Resuming in epoch %d.", len(run.epochs) + 1)
    while not run.finished:
        started = saved = time.monotonic()
        for batch in run.batches.training(len(run.epochs), start=run.step):
            run.learn(batch)
            if time.monotonic() - saved > CHECKPOINT_SECONDS:
                run.save(checkpoint)
                saved = time.monotonic()
        epoch = run.end_epoch()
        run.save(checkpoint)
        log.info(
            "Epoch %d of %d: training loss %.3f, validation loss %.3f (%.0f s).",
            *(len(run.epochs), study.schedule.epochs, epoch.training_loss, epoch.validation_loss),
            time.monotonic() - started,
        )
    best = run.best.cpu()
    return Finetuned(network=best.network, heads=best.learned_heads(), epochs=tuple(run.epochs))


class _Run:
    """All that changes during fine-tuning, and so all that a checkpoint holds."""

    def __init__(self, learner: Learner, batches: Batches, *, seed: int) -> None:
        self.schedule, self.batches, self.seed = learner.study.schedule, batches, seed
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.live = learner.to(self.device).to(memory_format=torch.channels_last)
        # A running average of the weights is steadier than any one step's.
        self.average, self.best = copy.deepcopy(self.live), copy.deepcopy(self.live)
        self.frozen = learner.network.first_stages(self.schedule.frozen_stages)
        parameters = list(self.live.parameters())
        groups: list[dict[str, Any]] = [
            {
                "params": [p for p in parameters if p.ndim > 1],
                "weight_decay": self.schedule.weight_decay,
            },
            {"params": [p for p in parameters if p.ndim <= 1], "weight_decay": 0},
        ]
        self.optimiser = torch.optim.AdamW(groups, fused=True)
        self.scaler = torch.amp.GradScaler(enabled=self.device.type == "cuda")
        self.epochs: list[Epoch] = []
        self.step = 0
        self.losses: list[float] = []

    @property
    def finished(self) -> bool:
        losses = [epoch.validation_loss for epoch in self.epochs]
        stalled = bool(losses) and len(losses) - 1 - np.argmin(losses) >= self.schedule.patience
        return bool(self.schedule.patience and stalled) or len(losses) >= self.schedule.epochs

    def learn(self, batch: Batch) -> None:
        done = len(self.epochs) * self.batches.steps + self.step
        total = self.schedule.epochs * self.batches.steps
        head_steps = min(round(self.schedule.head_epochs * self.batches.steps), total // 2)
        torch.manual_seed(self.seed * total + done)  # So that a resumed run drops the same units.
        self._freeze([self.live.network.backbone] if done < head_steps else self.frozen)
        for group in self.optimiser.param_groups:
            group["lr"] = self.schedule.learning_rate * _rate(done - head_steps, total - head_steps)

        loss = torch.stack(list(self.live.loss(batch).values())).sum() / len(batch.labels)
        if not loss.isfinite():
            raise InputError("Training diverged. Lower the study's learning_rate.")
        self.optimiser.zero_grad()
        self.scaler.scale(loss).backward()
        self.scaler.unscale_(self.optimiser)
        nn.utils.clip_grad_norm_(self.live.parameters(), 5)
        self.scaler.step(self.optimiser)
        self.scaler.update()

        with torch.no_grad():
            pull = 1 / (1 + min(done / 10, total / 20))
            for mean, now in zip(_floats(self.average), _floats(self.live), strict=True):
                mean.lerp_(now, pull)
        self.losses.append(loss.item())
        self.step += 1

    def _freeze(self, modules: Iterable[nn.Module]) -> None:
        self.live.train().requires_grad_(True)
        for module in modules:
            module.eval().requires_grad_(False)

    @torch.no_grad()
    def end_epoch(self) -> Epoch:
        aside = {name for name, f in self.average.study.findings.items() if f.auxiliary}
        total, count = 0.0, 0
        for batch in self.batches.validation():
            total += sum(v.item() for n, v in self.average.loss(batch).items() if n not in aside)
            count += len(batch.labels)
        epoch = Epoch(training_loss=float(np.mean(self.losses)), validation_loss=total / count)
        improved = all(epoch.validation_loss < earlier.validation_loss for earlier in self.epochs)
        if improved or not self.schedule.patience:
            self.best.load_state_dict(self.average.state_dict())
        self.epochs.append(epoch)
        self.step, self.losses = 0, []
        return epoch

    def _parts(self) -> Sequence[Any]:
        return self.live, self.average, self.best, self.optimiser, self.scaler

    def save(self, path: Path) -> None:
        state = {
            "parts": [part.state_dict() for part in self._parts()],
            "epochs": [epoch.model_dump() for epoch in self.epochs],
            "step": self.step,
            "losses": self.losses,
        }
        with replacing(path) as draft:
            torch.save(state, draft)

    def restore(self, state: dict[str, Any]) -> None:
        for part, saved in zip(self._parts(), state["parts"], strict=True):
            part.load_state_dict(saved)
        self.epochs = [Epoch(**epoch) for epoch in state["epochs"]]
        self.step, self.losses = state["step"], state["losses"]


def _rate(step: int, steps: int) -> float:
    """Full while only the heads learn; then a short warm-up and a cosine to zero."""
    if step < 0:
        return 1
    return min(1, (step + 1) / (0.03 * steps)) * (1 + math.cos(math.pi * step / steps)) / 2


def _floats(module: nn.Module) -> list[Tensor]:
    return [t for t in (*module.parameters(), *module.buffers()) if t.is_floating_point()]


def _identity(network: Network, study: Study, dataset: Dataset, seed: int) -> str:
    """A checkpoint is resumed only by a run that would have come to the same weights."""
    heads = [(f.classes, f.weight, f.auxiliary, bool(f.strong)) for f in study.findings.values()]
    settings = study.backbone, study.view, study.schedule, heads, study.structures, seed
    digest = hashlib.sha256(repr((settings, dataset.identities())).encode())
    for array in (
        dataset.validation,
        dataset.sites,
        *(dataset.labels[name] for name in study.findings),
    ):
        digest.update(array.tobytes())
    for weight in network.parameters():
        digest.update(weight.detach().cpu().contiguous().numpy().tobytes())
    return digest.hexdigest()[:16]


def _keep_freed_memory() -> None:
    """glibc gives each large tensor back to the kernel, which halves the speed on a processor."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, top_pad, mmap_max = -1, -2, -4
        for setting, value in ((trim_threshold, 2**31 - 1), (top_pad, 2**28), (mmap_max, 0)):
            ctypes.CDLL(None).mallopt(setting, value)
