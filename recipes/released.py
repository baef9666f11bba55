"""Release 0.3.0's embedder in torch, from its 8-bit ONNX file."""

from pathlib import Path

import numpy as np
import onnx
import torch

from models.training.embedder_networks import DinoEmbedder, Projected

SIDE = 196
USUAL_WEIGHT = 0.02


def released_embedder(file: Path) -> Projected:
    graph = onnx.load(file).graph
    stored = {
        each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer
    }
    inputs = {node.name: node.input for node in graph.node}

    def matrix(node: str) -> torch.Tensor:
        name = inputs[f"/embedder/{node}_quant"][1].removesuffix("quantized")
        return (stored[f"{name}quantized"] * stored[f"{name}scale"]).T

    dino = DinoEmbedder(SIDE, pretrained=False)
    weights = {
        name.removeprefix("embedder.vit.").replace(".block.", "."): value
        for name, value in stored.items()
    }
    # The export folded the positions into the class token, and the layer scales into the matrices.
    positions = stored[inputs["/embedder/Add"][1]]
    weights["pos_embed"] = torch.cat([torch.zeros_like(positions[:, :1]), positions], 1)
    weights["cls_token"] = stored[inputs["/embedder/Expand"][0]]
    for number in range(len(dino.vit.blocks)):
        block = f"blocks.{number}"
        weights[f"{block}.attn.qkv.weight"] = matrix(f"{block}/Attention")
        weights[f"{block}.mlp.fc1.weight"] = matrix(f"{block}/mlp/fc1/MatMul")
        for layer, node, scale in (("attn.proj", "proj", "ls1"), ("mlp.fc2", "mlp/fc2", "ls2")):
            folded = matrix(f"{block}/{node}/MatMul")
            # Adam moves every weight alike, so they should be alike in size again.
            gamma = folded.std(1).clamp(min=1e-8) / USUAL_WEIGHT
            weights[f"{block}.{scale}.gamma"] = gamma
            weights[f"{block}.{layer}.weight"] = folded / gamma[:, None]
            weights[f"{block}.{layer}.bias"] /= gamma
    dino.vit.load_state_dict({name: weights[name] for name in dino.vit.state_dict()})

    whitening = stored["projection.weight_Transposed"].numpy()
    network = Projected(dino, np.zeros(len(whitening), np.float32), whitening)
    network.projection.bias.data = stored["projection.bias"]
    return network.eval()
