"""The encoder that training starts from: a model file's, or a timm backbone."""

from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from fundoscope.errors import InputError
from fundoscope.models.encoder import Encoder
from fundoscope.models.file import ANATOMY, DISC_MODEL, SCREENING, bundled_model, load_model
from fundoscope.models.model import Head, Model
from fundoscope.studies.schema import BUNDLED, Study

if TYPE_CHECKING:
    from fundoscope.training.network import Network


def require_pytorch() -> None:
    if not all(
        map(find_spec, ("torch", "timm", "onnx", "onnxscript", "segmentation_models_pytorch"))
    ):
        raise InputError(
            "Fine-tuning and timm backbones need the `train` extra. In the folder that you"
            ' installed fundoscope from, run: pip install ".[train]"'
        )


@dataclass(frozen=True)
class Start:
    study: Study
    seed: int

    @cached_property
    def model(self) -> Model | None:
        backbone = self.study.backbone
        if backbone == BUNDLED:
            plain = DISC_MODEL if self.study.view.region == "disc" else SCREENING
            return bundled_model(ANATOMY if self.study.structures else plain)
        if Path(backbone).is_file() or backbone.endswith(".fundoscope"):
            model = load_model(Path(backbone))
            if bool(model.card.study.structures) != bool(self.study.structures):
                raise InputError(
                    f"{backbone} cannot be the backbone of '{self.study.name}': only one of them"
                    " has masks or points."
                )
            return model
        return None

    @property
    def heads(self) -> dict[str, Head]:
        """A U-Net's last layer is narrow, and means little without the heads that shaped it."""
        return dict(self.model.heads) if self.model and self.study.structures else {}

    @property
    def architecture(self) -> str:
        return self.model.card.study.backbone if self.model else self.study.backbone

    @property
    def description(self) -> str:
        if self.model:
            return f"the {self.architecture} encoder of the model '{self.model.name}'"
        return f"{self.architecture}, {'pretrained' if self.study.pretrained else 'untrained'}"

    @property
    def terms(self) -> tuple[str, ...]:
        if self.model:
            return self.model.card.terms
        if not self.study.pretrained:
            return ()
        from fundoscope.training.network import licence_of

        return (
            f"The licence of the {self.architecture} weights: {licence_of(self.architecture)}.",
        )

    @cached_property
    def encoder(self) -> Encoder:
        """Frozen, so a model file's keeps the view that it was trained with."""
        if self.model:
            own, region = self.model.encoder, self.study.view.region
            return Encoder(own.graph, own.view.model_copy(update={"region": region}))
        network = self.network()
        from fundoscope.training.export import to_graph

        return Encoder(to_graph(network, self.study.view.size), self.study.view)

    def network(self) -> "Network":
        require_pytorch()
        import torch

        from fundoscope.training.export import load_graph
        from fundoscope.training.network import Network
        from fundoscope.training.unet import UNet

        size = self.study.view.size
        torch.manual_seed(self.seed)
        network = (UNet if self.study.structures else Network)(
            self.architecture, size=size, pretrained=self.study.pretrained and not self.model
        )
        if self.model:
            try:
                load_graph(network, self.model.encoder.graph)
            except RuntimeError as error:  # A transformer's weights depend on the size.
                raise InputError(
                    f"{self.architecture} was trained at {self.model.encoder.view.size} px and"
                    f" cannot go on at {size} px."
                ) from error
        return network
