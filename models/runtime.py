"""Runs an ONNX file on the CPU."""

from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from models.host import are_cpus_shared, usable_cpus

Floats = NDArray[np.float32]
Network = Callable[[NDArray[Any]], Floats]

# Networks this small get no faster with more threads.
MOST_THREADS = 4
# Only the pages that runs touch take up memory.
WORKING_BYTES = 64 * 2**20


def load_network(file: Path, most_threads: int = MOST_THREADS) -> Network:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(most_threads, usable_cpus())
    # Threads that spin between layers save a fifth of a run. Once it ends, they would only take
    # the cores from other work.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_session_config_entry("session.intra_op.spin_duration_us", "100")
    # A memory plan is kept for each input shape, and photos come in many.
    options.enable_mem_pattern = False
    _set_up_working_memory()
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")
    session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    input_name = session.get_inputs()[0].name

    def run(values: NDArray[Any]) -> Floats:
        """One item in, one item out, without the batch axis."""
        output: Floats = session.run(None, {input_name: values[None]})[0][0]
        return output

    return run


@cache
def _set_up_working_memory() -> None:
    """One block for all networks, since each would keep the most that it ever needed."""
    arena = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    onnxruntime.create_and_register_allocator(
        onnxruntime.OrtMemoryInfo("Cpu", arena, 0, onnxruntime.OrtMemType.DEFAULT),
        onnxruntime.OrtArenaCfg({"initial_chunk_size_bytes": WORKING_BYTES}),
    )


class FlexibleNetwork:
    """Takes all CPUs for a photo that is alone, and one for each of several photos.

    Runs side by side do up to half as much again as runs whose threads wait for each other.
    onnxruntime fixes a session's threads, so that takes the weights twice.
    """

    def __init__(self, file: Path, *, has_room_for_two: bool) -> None:
        self._file = file
        self._has_two = has_room_for_two and usable_cpus() > 1

    @cached_property
    def _alone(self) -> Network:
        return load_network(self._file)

    @cached_property
    def _beside_others(self) -> Network:
        return load_network(self._file, most_threads=1) if self._has_two else self._alone

    def load(self) -> None:
        _ = self._alone, self._beside_others

    def __call__(self, values: NDArray[Any]) -> Floats:
        return (self._beside_others if are_cpus_shared() else self._alone)(values)
