"""Between torch and ONNX. Every file written is checked against the network that it came from."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import nn

from models.runtime import load_network
from models.training.detector_network import DetectorNetwork
from models.training.embedder_networks import Adapter, Projected
from models.training.errors import TrainingError
from models.training.fusing import fused
from models.training.head_finder import HeadFinder

FLOAT_TOLERANCE, HALF_TOLERANCE = 0.001, 0.01
# An error of 0.25 between unit vectors is a cosine of 0.97.
EIGHT_BIT_TOLERANCE = 0.25
QUANTISED = ["MatMul", "Attention"]

Examples = Sequence[NDArray[Any]]


def export_detector(network: HeadFinder, examples: Examples, file: Path) -> float:
    """Like the other exports, returns the mean error relative to the length of torch's output."""
    _export(
        network,
        examples[0],
        file,
        dynamic_axes={"input": {1: "height", 2: "width"}, "output": {1: "cells"}},
        # Unfolded weights keep their names, so that `detector_from` can train them further.
        do_constant_folding=False,
    )
    return _check(network, file, examples, FLOAT_TOLERANCE)


def export_scout(network: HeadFinder, examples: Examples, file: Path) -> float:
    """Its filters are stored at 16 bits, which halves the file, and widened as they load."""
    export_detector(network, examples, file)
    model = onnx.load(file)
    for weight in [weight for weight in model.graph.initializer if len(weight.dims) == 4]:
        name, half = weight.name, onnx.numpy_helper.to_array(weight).astype(np.float16)
        weight.CopyFrom(onnx.numpy_helper.from_array(half, f"{name}.half"))
        widen = onnx.helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
        model.graph.node.insert(0, widen)
    onnx.save(model, file)
    return _check(network, file, examples, HALF_TOLERANCE)


def detector_from(file: Path) -> DetectorNetwork:
    network = DetectorNetwork(pretrained=False)
    graph = onnx.load(file).graph
    stored = {weight.name: onnx.numpy_helper.to_array(weight) for weight in graph.initializer}
    # The exporter stores equal weights once.
    for node in graph.node:
        if node.op_type == "Identity" and node.input[0] in stored:
            stored[node.output[0]] = stored[node.input[0]]
    network.load_state_dict(
        {
            name: torch.tensor(stored[name]) if value.is_floating_point() else value
            for name, value in network.state_dict().items()
        }
    )
    return network


def export_embedder(network: nn.Module, examples: Examples, file: Path) -> float:
    if isinstance(network, Adapter):
        _append(network, file)
    else:
        _export(fused(network) if isinstance(network, Projected) else network, examples[0], file)
    error = _check(network, file, examples, FLOAT_TOLERANCE)
    if isinstance(network, Projected):
        _quantise(file)
        error = _check(network, file, examples, EIGHT_BIT_TOLERANCE)
    return error


def _export(network: nn.Module, example: NDArray[Any], file: Path, **options: Any) -> None:
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            (torch.tensor(example[None]),),
            file,
            input_names=["input"],
            output_names=["output"],
            opset_version=20,
            # The newer exporter writes the paths of the machine that ran it into the file.
            dynamo=False,
            **options,
        )


def _append(adapter: Adapter, file: Path) -> None:
    model = onnx.load(adapter.base)
    graph = model.graph
    # A base can be an adapted model itself, so the new names count the nodes before them.
    weight, mapped, output = (
        f"adapter{len(graph.node)}.{name}" for name in ("weight", "mapped", "unit")
    )
    graph.initializer.append(
        onnx.numpy_helper.from_array(adapter.linear.weight.detach().numpy().T, weight)
    )
    graph.node.append(onnx.helper.make_node("MatMul", [graph.output[0].name, weight], [mapped]))
    graph.node.append(onnx.helper.make_node("LpNormalization", [mapped], [output]))
    graph.output[0].name = output
    onnx.save(model, file)


def _quantise(file: Path) -> None:
    model = onnx.load(file)
    # The quantiser logs advice that does not apply to this graph.
    logging.disable(logging.WARNING)
    quantize_dynamic(
        model,
        file,
        op_types_to_quantize=QUANTISED,
        nodes_to_quantize=[node.name for node in model.graph.node if node.op_type in QUANTISED],
        per_channel=True,
        # Seven-bit weights cannot overflow the 16-bit sums of processors that lack VNNI.
        reduce_range=True,
        weight_type=QuantType.QInt8,
    )
    logging.disable(logging.NOTSET)


def _check(network: nn.Module, file: Path, examples: Examples, tolerance: float) -> float:
    exported = load_network(file)
    errors = []
    for values in examples:
        with torch.no_grad():
            expected = network(torch.tensor(values[None]))[0].numpy()
        errors.append(np.linalg.norm(exported(values) - expected) / np.linalg.norm(expected))
    error = float(np.mean(errors))
    if not error <= tolerance:
        raise TrainingError(f"{file.name} differs from the trained network by {error:.1%}.")
    return error
