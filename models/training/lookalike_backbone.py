"""Exports the stock network that look-alikes are read from."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnx
from numpy.typing import NDArray
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from torch import Tensor, nn

from models.training.backbones import DINO, backbone
from models.training.export import export_embedder
from models.training.pixels import normalised

WEIGHTS_A_SCALE = 32
# onnxruntime's name for multiplying in 8-bit integers.
EIGHT_BIT_ARITHMETIC = 4


class Tokens(nn.Module):
    """DINOv2-small's class token, then a token for each patch, row by row."""

    def __init__(self, side: int) -> None:
        super().__init__()
        self.vit = backbone(DINO, img_size=side)

    def forward(self, pixels: Tensor) -> Tensor:
        tokens: Tensor = self.vit.forward_features(normalised(pixels))
        return tokens


def export_backbone(examples: Sequence[NDArray[Any]], file: Path) -> None:
    """At 4 bits a weight. What is read from it is fitted afterwards, on the rounded network."""
    export_embedder(Tokens(len(examples[0])), examples, file)
    logging.getLogger(MatMulNBitsQuantizer.__module__).setLevel(logging.WARNING)
    quantiser = MatMulNBitsQuantizer(
        onnx.load(file),
        block_size=WEIGHTS_A_SCALE,
        accuracy_level=EIGHT_BIT_ARITHMETIC,
    )
    quantiser.process()
    onnx.save(quantiser.model.model, file)
