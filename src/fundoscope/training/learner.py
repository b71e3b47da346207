"""A network with its heads, and what they are asked to get right."""

import math
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from fundoscope.models.model import Head
from fundoscope.models.structures import POINT_SPREAD
from fundoscope.studies.labels import UNKNOWN
from fundoscope.studies.schema import Study, mask_head, point_head
from fundoscope.training.batches import Batch
from fundoscope.training.network import Network

PIXEL_GAIN = 4
"""A pixel's logits span a range that the optimiser's small steps would take long to reach."""


class Learner(nn.Module):
    def __init__(self, network: Network, study: Study, inherited: Mapping[str, Head]) -> None:
        """`inherited` heads go on from where they were. The others start undecided."""
        super().__init__()
        self.network, self.study = network, study
        self.dropout = nn.Dropout(study.schedule.dropout)
        self.rows = {name: len(finding.classes) for name, finding in study.findings.items()}
        self.rows |= dict.fromkeys(study.structures, 4)
        with torch.no_grad():
            features, decoded = network.eval()(torch.zeros(1, 3, study.view.size, study.view.size))
            self.heads = nn.ModuleList(
                nn.Linear((features if name in study.findings else decoded).shape[1], rows)
                for name, rows in self.rows.items()
            )
            # Most pixels belong to no mask, and a point is as likely in view as not.
            starts = dict.fromkeys(map(mask_head, study.masks), -3.0)
            starts |= dict.fromkeys(map(point_head, study.points), -2 * math.log(study.view.size))
            for name, head in self._named_heads().items():
                head.weight.zero_()
                head.bias.fill_(starts.get(name, 0) / self._gain(name))
                if name in inherited:
                    head.weight.copy_(torch.tensor(inherited[name].weight) / self._gain(name))
                    head.bias.copy_(torch.tensor(inherited[name].bias) / self._gain(name))

    def _named_heads(self) -> dict[str, nn.Linear]:
        return dict(zip(self.rows, self.heads, strict=True))  # type: ignore[arg-type]

    def _gain(self, name: str) -> float:
        return 1 if name in self.study.findings else PIXEL_GAIN

    def learned_heads(self) -> dict[str, Head]:
        return {
            name: Head(
                weight=head.weight.detach().cpu().numpy() * np.float32(self._gain(name)),
                bias=head.bias.detach().cpu().numpy() * np.float32(self._gain(name)),
            )
            for name, head in self._named_heads().items()
        }

    def loss(self, batch: Batch) -> dict[str, Tensor]:
        """For each head, the weighted sum over the photographs whose label is known."""
        heads, study = self._named_heads(), self.study
        device = next(self.parameters()).device

        def tensor(values: np.ndarray) -> Tensor:
            return torch.from_numpy(values).to(device)

        with _mixed_precision(device):
            features, decoded = self.network(tensor(batch.views).permute(0, 3, 1, 2))
        features, losses = self.dropout(features), {}
        for (name, finding), truth in zip(
            study.findings.items(), tensor(batch.labels).T, strict=True
        ):
            losses[name] = finding.weight * nn.functional.cross_entropy(
                heads[name](features), truth, ignore_index=UNKNOWN, reduction="sum"
            )

        def pixel_logits(head: str, known: np.ndarray) -> Tensor:
            cells = heads[head](decoded.float().permute(0, 2, 3, 1))[tensor(known)]
            return PIXEL_GAIN * nn.functional.pixel_shuffle(cells.permute(0, 3, 1, 2), 2)[:, 0]

        for number, name in enumerate(map(mask_head, study.masks)):
            if (known := batch.outlined[:, number]).any():
                truth = tensor(batch.masks[known, number]) / 255
                losses[name] = _mask_loss(pixel_logits(name, known), truth)
        for number, name in enumerate(map(point_head, study.points)):
            if (known := ~np.isnan(batch.points[:, number, 0])).any():
                truth = tensor(batch.points[known, number]).float()
                losses[name] = _point_loss(pixel_logits(name, known), truth)
        weights = {name: structure.weight for name, structure in study.structures.items()}
        return {name: weights.get(name, 1) * loss for name, loss in losses.items()}


def _mask_loss(logits: Tensor, truth: Tensor) -> Tensor:
    """Cross-entropy, and Dice over the batch, which a structure of few pixels needs."""
    entropy = nn.functional.binary_cross_entropy_with_logits(logits, truth)
    found, slack = logits.sigmoid(), 2e-4 * truth.numel()
    # In squares, so that a pixel that is half covered is best answered with a half.
    dice = (2 * (found * truth).sum() + slack) / ((found**2 + truth**2).sum() + slack)
    return 4 * len(truth) * (entropy + 1 - dice)


def _point_loss(logits: Tensor, points: Tensor) -> Tensor:
    """The divergence of one softmax, over the pixels and "not in view", from where the point is."""
    size = logits.shape[-1]
    steps = torch.arange(size, device=logits.device)
    spread = max(POINT_SPREAD * size, 0.7)
    across, down = (-0.5 * ((steps - points[..., None]) / spread) ** 2).softmax(-1).unbind(1)
    seen = (points[:, :1] > -1).float()
    truth = torch.cat([seen * (down[:, :, None] * across[:, None]).flatten(1), 1 - seen], dim=1)
    said = nn.functional.pad(logits.flatten(1), (0, 1)).log_softmax(dim=1)
    return nn.functional.kl_div(said, truth, reduction="sum") / 2


def _mixed_precision(device: torch.device) -> torch.autocast:
    # On a processor without bfloat16 instructions, it would be emulated and far slower.
    return torch.autocast(
        device.type, enabled=device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    )
