"""Any timm backbone as an encoder, in PyTorch."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import timm
import torch
from timm.models._efficientnet_blocks import SqueezeExcite
from torch import Tensor, nn

from fundoscope.errors import InputError


class _ChannelsLastSqueezeExcite(SqueezeExcite):
    """timm's own gives gradients in the other memory layout, which costs a fifth of the speed."""

    def forward(self, x: Tensor) -> Tensor:
        if not self.training:
            return super().forward(x)  # type: ignore[no-any-return, no-untyped-call]
        mean = x.permute(0, 2, 3, 1).mean(dim=(1, 2))[..., None, None]
        gate: Tensor = self.gate(self.conv_expand(self.act1(self.conv_reduce(mean))))
        return x * gate


class Network(nn.Module):
    def __init__(self, name: str, *, size: int, pretrained: bool) -> None:
        super().__init__()
        if not timm.is_model(name):
            raise InputError(
                f"The backbone {name!r} is neither a model file nor a timm architecture, such as"
                " efficientnet_b0, resnet50 or densenet121."
            )
        self.backbone: Any  # timm's models share methods, and no base class.
        self.stages: list[str]
        self._build(name, size=size, pretrained=pretrained)
        for module in self.backbone.modules():
            if type(module) is SqueezeExcite:
                module.__class__ = _ChannelsLastSqueezeExcite

    def _build(self, name: str, *, size: int, pretrained: bool) -> None:
        options: dict[str, Any] = {}
        with backbone_errors(name):
            settings = timm.get_pretrained_cfg(name)
            if settings and settings.fixed_input_size:
                options["img_size"] = size
            self.backbone = timm.create_model(name, pretrained=pretrained, num_classes=0, **options)
        self.stages = [stage["module"] for stage in self.backbone.feature_info]

    def forward(self, views: Tensor) -> tuple[Tensor, Tensor | None]:
        """What heads read: pooled features and, from a U-Net, its last layer."""
        return pool(self.as_maps(self.backbone.forward_features(views))), None

    def outputs(self, views: Tensor) -> dict[str, Tensor]:
        """All that screening reads."""
        middle: list[Tensor] = []
        hooks = [
            self.backbone.get_submodule(self.stages[place]).register_forward_hook(
                lambda _module, _inputs, output: middle.append(self.as_maps(output))
            )
            for place in {len(self.stages) // 2, len(self.stages) * 3 // 4}
        ]
        maps = self.as_maps(self.backbone.forward_features(views))
        for hook in hooks:
            hook.remove()
        return self._outputs(maps, middle)

    def _outputs(self, maps: Tensor, middle: Sequence[Tensor]) -> dict[str, Tensor]:
        # The last layers have learned to see every picture as some eye. The middle ones have not.
        texture = torch.cat([stage.mean(dim=(2, 3)) for stage in middle], dim=1)
        return {"features": pool(maps), "maps": maps, "texture": texture}

    def as_maps(self, output: Tensor) -> Tensor:
        """Batch x channels x rows x columns, from a transformer's tokens too."""
        if output.ndim == 3:
            side = math.isqrt(output.shape[1] - getattr(self.backbone, "num_prefix_tokens", 0))
            return (
                output[:, -side * side :].reshape(len(output), side, side, -1).permute(0, 3, 1, 2)
            )
        if getattr(self.backbone, "output_fmt", "NCHW") == "NHWC":
            return output.permute(0, 3, 1, 2)
        return output

    def first_stages(self, count: int) -> list[nn.Module]:
        """The modules that come before the end of the `count`th stage."""
        if count == 0:
            return []
        if count >= len(self.stages):
            raise InputError(
                f"frozen_stages is {count}; this backbone allows 0 to {len(self.stages) - 1}."
            )
        names, modules = zip(*self.backbone.named_modules(), strict=True)
        stage = self.stages[count - 1] + "."
        end = max(place for place, name in enumerate(names) if (name + ".").startswith(stage))
        return [
            module
            for name, module in zip(names[1 : end + 1], modules[1 : end + 1], strict=True)
            if not stage.startswith(name + ".") or name + "." == stage
        ]


@contextmanager
def backbone_errors(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # timm and the hub's client raise many kinds.
        raise InputError(f"Cannot get the backbone {name!r}: {error}") from error


def pool(maps: Tensor) -> Tensor:
    """Log-mean-exp: the mean of a faint, wide sign, and nearly the maximum of one small lesion."""
    cells = maps.permute(0, 2, 3, 1).flatten(1, 2).float()
    return torch.logsumexp(cells, dim=1) - math.log(cells.shape[1])


def licence_of(name: str) -> str:
    settings = timm.get_pretrained_cfg(name)
    return (settings and settings.license) or "not stated"
