"""Runs an ONNX file on the CPU."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from models.cpus import usable_cpus

Floats = NDArray[np.float32]
Network = Callable[[NDArray[Any]], Floats]

# Networks this small get no faster with more threads.
MOST_THREADS = 4


def load_network(file: Path) -> Network:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(MOST_THREADS, usable_cpus())
    # The networks take turns: an idle one's spinning threads would take the other's cores.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # A memory plan is kept for each input shape, and photos come in many.
    options.enable_mem_pattern = False
    session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    input_name = session.get_inputs()[0].name

    def run(values: NDArray[Any]) -> Floats:
        """One item in, one item out, without the batch axis."""
        output: Floats = session.run(None, {input_name: values[None]})[0][0]
        return output

    return run
