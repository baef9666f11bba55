"""The embedders in torch. Each is a frozen part followed by a part that learns."""

from abc import abstractmethod
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.metric import unit
from models.runtime import Floats, load_network
from models.training.backbones import DINO, RESNET, backbone
from models.training.pixels import normalised

PUBLISHED_NUMBERS = 32


class EmbedderNetwork(nn.Module):
    @abstractmethod
    def frozen(self, pixels: Tensor) -> Tensor:
        """From a batch of RGB bytes, channels last."""

    @abstractmethod
    def learning(self, hidden: Tensor) -> Tensor: ...

    def rate_shares(self) -> list[tuple[nn.Module, float]]:
        """The modules that learn, each with its share of the learning rate."""
        return [(self, 1.0)]

    def forward(self, pixels: Tensor) -> Tensor:
        return functional.normalize(self.learning(self.frozen(pixels)).float())


class DinoEmbedder(EmbedderNetwork):
    """DINOv2-small without the patches in the crop's corners, which show only background."""

    PATCH_SIDE = 14
    LEARNING_BLOCKS = 8
    RATE_DECAY = 0.85
    PATCHES_KEPT_IN_TRAINING = 0.7
    OUTER_RADIUS = 1.03
    CENTRAL_RADIUS = 0.7

    def __init__(self, side: int) -> None:
        super().__init__()
        self.vit = backbone(DINO, img_size=side)
        steps = torch.linspace(-1, 1, 2 * (side // self.PATCH_SIDE) + 1)[1::2]
        radii = torch.cartesian_prod(steps, steps).norm(dim=1)
        from_centre = radii.argsort(stable=True)
        self._patches = from_centre[radii[from_centre] < self.OUTER_RADIUS].tolist()
        self.tokens_read = 1 + int((radii < self.CENTRAL_RADIUS).sum())
        """The class token and the central patches make the vector."""

    def frozen(self, pixels: Tensor) -> Tensor:
        vit = self.vit
        patches = (vit.patch_embed(normalised(pixels)) + vit.pos_embed[:, 1:])[:, self._patches]
        if self.training:
            # Dropping patches saves time, and keeps the network from leaning on one spot.
            kept = int(self.PATCHES_KEPT_IN_TRAINING * patches.shape[1])
            order = torch.rand(patches.shape[:2], device=patches.device).argsort()
            patches = patches.take_along_dim(order[:, :kept].sort().values[..., None], 1)
        first = (vit.cls_token + vit.pos_embed[:, :1]).expand(pixels.shape[0], -1, -1)
        hidden: Tensor = vit.blocks[: -self.LEARNING_BLOCKS](torch.cat([first, patches], 1))
        return hidden

    def learning(self, hidden: Tensor) -> Tensor:
        tokens = self.vit.norm(self.vit.blocks[-self.LEARNING_BLOCKS :](hidden))
        patches_given = int(hidden.shape[1]) - 1
        central = tokens[:, 1 : 1 + (self.tokens_read - 1) * patches_given // len(self._patches)]
        parts = tokens[:, 0], central.mean(1)
        return torch.cat([functional.normalize(part) for part in parts], 1)

    def rate_shares(self) -> list[tuple[nn.Module, float]]:
        last_first = list(reversed(self.vit.blocks[-self.LEARNING_BLOCKS :]))
        blocks = [(block, self.RATE_DECAY**depth) for depth, block in enumerate(last_first)]
        return [(self.vit.norm, 1.0), *blocks]


class PublishedEmbedder(EmbedderNetwork):
    """An ImageNet ResNet50 that ends in 32 numbers. Its last stage and its head learn."""

    def __init__(self) -> None:
        super().__init__()
        self.resnet = backbone(RESNET, num_classes=0)
        self.resnet.to(memory_format=torch.channels_last)
        self.head = nn.Sequential(
            *(nn.Dropout(0.25), nn.Linear(2048, 512), nn.ReLU()),
            *(nn.Dropout(0.25), nn.Linear(512, 128), nn.ReLU()),
            *(nn.Dropout(0.25), nn.Linear(128, PUBLISHED_NUMBERS, bias=False)),
        )

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        # Batches of look-alikes would skew the batch statistics that ImageNet gave.
        self.resnet.eval()
        return self

    def frozen(self, pixels: Tensor) -> Tensor:
        hidden: Tensor = self.resnet.forward_intermediates(
            normalised(pixels), indices=[3], stop_early=True, intermediates_only=True
        )[0]
        return hidden

    def learning(self, hidden: Tensor) -> Tensor:
        vectors: Tensor = self.head(self.resnet.layer4(hidden).mean((2, 3)))
        return vectors

    def rate_shares(self) -> list[tuple[nn.Module, float]]:
        return [(self.resnet.layer4, 1.0), (self.head, 1.0)]


class Adapter(EmbedderNetwork):
    """A linear map after an exported embedder. It starts as the identity, and so as good."""

    def __init__(self, base: Path, numbers: int) -> None:
        super().__init__()
        self.base = base
        self._embed = load_network(base)
        self.linear = nn.Linear(numbers, numbers, bias=False)
        nn.init.eye_(self.linear.weight)

    def frozen(self, pixels: Tensor) -> Tensor:
        vectors = np.stack([self._embed(picture) for picture in pixels.cpu().numpy()])
        return torch.from_numpy(vectors).to(pixels.device)

    def learning(self, hidden: Tensor) -> Tensor:
        vectors: Tensor = self.linear(hidden)
        return vectors

    def carry_over(self, vectors: Floats) -> Floats:
        """What the base's vectors become, for pictures that are no longer at hand."""
        return unit(vectors @ self.linear.weight.detach().numpy().T)


class Projected(nn.Module):
    """An embedder followed by a fixed linear map, such as whitening."""

    def __init__(self, embedder: nn.Module, centre: Floats, matrix: Floats) -> None:
        super().__init__()
        self.embedder = embedder
        self.projection = nn.Linear(*matrix.shape)
        self.projection.load_state_dict(
            {"weight": torch.tensor(matrix.T), "bias": torch.tensor(-centre @ matrix)}
        )

    def forward(self, pixels: Tensor) -> Tensor:
        return functional.normalize(self.projection(self.embedder(pixels)))
