"""A U-Net on any convolutional timm backbone."""

import logging
from typing import Any

import segmentation_models_pytorch as smp
from torch import Tensor

from fundoscope.training.network import Network, backbone_errors, pool

DECODER_CHANNELS = (64, 48, 32, 24, 16)


class UNet(Network):
    def _build(self, name: str, *, size: int, pretrained: bool) -> None:
        logging.getLogger("timm").setLevel(logging.ERROR)  # It would list ImageNet's unused head.
        with backbone_errors(name):
            whole: Any = smp.Unet(
                f"tu-{name}",
                encoder_weights=pretrained or None,
                decoder_channels=DECODER_CHANNELS,
            )
        self.backbone, self.decoder = whole.encoder, whole.decoder
        # The block at full size has no skip connection to draw on, and takes a quarter of the time.
        del self.decoder.blocks[-1]
        self.stages = []

    def forward(self, views: Tensor) -> tuple[Tensor, Tensor | None]:
        stages = self.backbone(views)
        return pool(stages[-1]), self.decoder(stages)

    def outputs(self, views: Tensor) -> dict[str, Tensor]:
        stages = self.backbone(views)
        return self._outputs(stages[-1], stages[-3:-1]) | {"decoded": self.decoder(stages)}
