"""Rewrites a trained embedder so that onnxruntime computes the same vectors in fewer steps."""

import copy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.training.embedder_networks import DinoEmbedder, Projected


def fused(network: Projected) -> Projected:
    network = copy.deepcopy(network).eval()
    if isinstance(dino := network.embedder, DinoEmbedder):
        *earlier, last = dino.vit.blocks
        dino.vit.blocks = nn.Sequential(
            *map(_FusedBlock, earlier), _FusedBlock(last, dino.tokens_read)
        )
    return network


class _FusedBlock(nn.Module):
    """Its layer scales are part of the weights, and it ends with only the tokens wanted."""

    def __init__(self, block: Any, tokens_wanted: int | None = None) -> None:
        super().__init__()
        self.block = block
        self._tokens_wanted = tokens_wanted
        self.qkv_weight = nn.Parameter(block.attn.qkv.weight.T.contiguous())
        for linear, scale in ((block.attn.proj, block.ls1), (block.mlp.fc2, block.ls2)):
            linear.weight.data *= scale.gamma.data[:, None]
            linear.bias.data *= scale.gamma.data

    def forward(self, tokens: Tensor) -> Tensor:
        block, attention = self.block, self.block.attn
        mixed = _Attention.apply(
            block.norm1(tokens), self.qkv_weight, attention.qkv.bias, attention.num_heads
        )
        if self._tokens_wanted:
            tokens, mixed = tokens[:, : self._tokens_wanted], mixed[:, : self._tokens_wanted]
        tokens = tokens + attention.proj(mixed)
        result: Tensor = tokens + block.mlp(block.norm2(tokens))
        return result


class _Attention(torch.autograd.Function):
    """Exports as onnxruntime's own operator, which needs no transposed copies."""

    @staticmethod
    def forward(_: Any, tokens: Tensor, weight: Tensor, bias: Tensor, heads: int) -> Tensor:
        parts = (tokens @ weight + bias).reshape(*tokens.shape[:2], 3, heads, -1)
        query, key, value = parts.permute(2, 0, 3, 1, 4).unbind()
        return functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, tokens: Any, weight: Any, bias: Any, heads: int) -> Any:
        mixed = graph.op("com.microsoft::Attention", tokens, weight, bias, num_heads_i=heads)
        return mixed.setType(tokens.type())
