"""The shipped embedder: DINOv2-small, which merges its patches four to one after a few blocks."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.training.embedder_networks import DinoEmbedder, cells_within
from models.training.pixels import normalised


class MergingEmbedder(DinoEmbedder):
    def __init__(self, start: DinoEmbedder, fine_blocks: int, blocks: int = 12) -> None:
        super().__init__(start.side, pretrained=False)
        self.vit.load_state_dict(start.vit.state_dict())
        self.vit.blocks = self.vit.blocks[:blocks]
        self._fine_blocks = fine_blocks
        across = self.side // self.PATCH_SIDE
        squares = torch.arange(across**2).reshape(across // 2, 2, across // 2, 2).transpose(1, 2)
        kept = cells_within(self.OUTER_RADIUS, across // 2)
        self._patches = squares.reshape(-1, 4)[kept].flatten().tolist()
        self.tokens_read = 1 + len(cells_within(self.CENTRAL_RADIUS, across // 2))
        width = self.vit.embed_dim
        self.merge = nn.Linear(4 * width, width, bias=False)
        # It starts as the mean of the four, which the later blocks can already read.
        self.merge.weight.data = torch.eye(width).repeat(1, 4) / 4

    def forward(self, pixels: Tensor) -> Tensor:
        vit = self.vit
        patches = (vit.patch_embed(normalised(pixels)) + vit.pos_embed[:, 1:])[:, self._patches]
        first = (vit.cls_token + vit.pos_embed[:, :1]).expand(pixels.shape[0], -1, -1)
        fine = vit.blocks[: self._fine_blocks](torch.cat([first, patches], 1))
        merged = self.merge(fine[:, 1:].reshape(pixels.shape[0], -1, self.merge.in_features))
        coarse = torch.cat([fine[:, :1], merged], 1)
        tokens = vit.norm(vit.blocks[self._fine_blocks :](coarse))
        parts = tokens[:, 0], tokens[:, 1 : self.tokens_read].mean(1)
        return functional.normalize(torch.cat([functional.normalize(part) for part in parts], 1))
