"""Runs an ONNX file on the CPU."""

import threading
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
# The search for a distant head is rare, and needs four times the memory of any other run.
LARGE_INPUT_VALUES = 3 * 400 * 400

_one_run_at_a_time = threading.Lock()


def load_network(file: Path) -> Network:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(MOST_THREADS, usable_cpus())
    # Threads that spin between layers save a fifth of a run. Once it ends, or while another run
    # is under way, they would only take the cores from it.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_session_config_entry("session.intra_op.spin_duration_us", "100")
    # A memory plan is kept for each input shape, and photos come in many.
    options.enable_mem_pattern = False
    session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    shrinking = onnxruntime.RunOptions()
    shrinking.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
    input_name = session.get_inputs()[0].name

    def run(values: NDArray[Any]) -> Floats:
        """One item in, one item out, without the batch axis."""
        is_large = values.size > LARGE_INPUT_VALUES
        with _one_run_at_a_time:
            inputs = {input_name: values[None]}
            output: Floats = session.run(None, inputs, shrinking if is_large else None)[0][0]
        return output

    return run
