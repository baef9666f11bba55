"""The two pipelines that whichcat is compared with, from JPEG bytes to the nearest stored photo.

They run in a process of their own, and get every plain advantage: OpenCV's decoding and resizing,
no padding to a square, fused layers, the fastest thread setting, and just one head in each photo.
"""

import asyncio
import math
import multiprocessing
import time
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np
import onnxruntime

from benchmarks.speed.samples import CATS, PHOTOS_OF_CAT
from benchmarks.speed.timing import PAUSE_SECONDS, Times
from models.host import usable_cpus
from models.runtime import Floats

DETECTOR_SIDE, EMBEDDER_SIDE, STRIDE = 640, 224, 32
MOST_THREADS_TRIED = 16
DETECTOR, EMBEDDER = "yolo11n.onnx", "dinov2-small.onnx"

Network = Callable[[Floats], Floats]


@dataclass(frozen=True, slots=True)
class Setting:
    threads: int
    folder: Path | None = None
    """Where the ONNX files are. Without it, the published pipeline runs in torch."""
    spins: bool = True
    is_channels_last: bool = False
    """A layout that torch convolves faster. The published pipeline does not use it."""

    def __str__(self) -> str:
        if not self.folder:
            layout = ", channels last" * self.is_channels_last
            return f"YOLOv5s + ResNet50V2, torch, {self.threads} threads{layout}"
        idle = "spinning" if self.spins else "not spinning"
        return f"YOLO11n + DINOv2-small, onnxruntime, {self.threads} threads, {idle}"


@dataclass(frozen=True, slots=True)
class Baselines:
    process: ProcessPoolExecutor
    folder: Path

    async def times(self, setting: Setting, photos: Sequence[bytes]) -> Times:
        return await self._run(_one_at_a_time, setting, photos)

    async def best_published(self, photos: Sequence[bytes]) -> Setting:
        return await self._fastest([Setting(threads) for threads in _thread_counts()], photos)

    async def best_assembled(self, photos: Sequence[bytes]) -> Setting:
        choices = product(_thread_counts(), [self.folder], [True, False])
        return await self._fastest([Setting(*choice) for choice in choices], photos)

    async def photos_a_second(self, photos: Sequence[bytes]) -> float:
        """Of the second baseline, with the CPUs split in the best way between photos."""
        settings = [Setting(threads, self.folder, spins=False) for threads in _thread_counts()]
        return max([await self._run(_all_at_once, setting, photos) for setting in settings])

    async def _fastest(self, settings: list[Setting], photos: Sequence[bytes]) -> Setting:
        medians = {}
        for setting in settings:
            await asyncio.sleep(PAUSE_SECONDS)
            medians[setting] = (await self.times(setting, photos)).median
        return min(medians, key=medians.get)

    async def _run(self, job: Callable[..., Any], *arguments: object) -> Any:
        return await asyncio.wrap_future(self.process.submit(job, *arguments))


@asynccontextmanager
async def open_baselines() -> AsyncIterator[Baselines]:
    context = multiprocessing.get_context("spawn")
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, context) as process:
        await asyncio.wrap_future(process.submit(_export, Path(folder)))
        yield Baselines(process, Path(folder))


def _thread_counts() -> list[int]:
    most = min(usable_cpus(), MOST_THREADS_TRIED)
    return sorted({2**power for power in range(most.bit_length())} | {most})


def _export(folder: Path) -> None:
    from benchmarks.speed.baseline_networks import export_assembled

    export_assembled(folder / DETECTOR, folder / EMBEDDER)


def _one_at_a_time(setting: Setting, photos: Sequence[bytes]) -> Times:
    networks = _networks(setting)
    times, cpu_before = Times(), time.process_time()
    for photo in photos:
        start = time.perf_counter()
        _answer(*networks, photo)
        times.each.append(1000 * (time.perf_counter() - start))
    times.cpu = 1000 * (time.process_time() - cpu_before)
    return times


def _all_at_once(setting: Setting, photos: Sequence[bytes]) -> float:
    answer = partial(_answer, *_networks(setting))
    answer(photos[0])
    with ThreadPoolExecutor(usable_cpus() // setting.threads) as pool:
        start = time.perf_counter()
        return len(list(pool.map(answer, photos))) / (time.perf_counter() - start)


def _answer(detector: Network, embedder: Network, file: bytes) -> int:
    pixels = cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR_RGB)
    height, width, _ = pixels.shape
    scale = DETECTOR_SIDE / max(height, width)
    size = [math.ceil(extent * scale / STRIDE) * STRIDE for extent in (width, height)]
    detector(cv2.dnn.blobFromImage(pixels, 1 / 255, size))[0, 4].argmax()
    # Random weights find no real box, so the middle of the photo stands in for it.
    head = pixels[height // 3 : 2 * height // 3, width // 3 : 2 * width // 3]
    vector = embedder(cv2.dnn.blobFromImage(head, 1 / 255, (EMBEDDER_SIDE, EMBEDDER_SIDE)))[0]
    return int(np.vecdot(_gallery(len(vector)), vector).argmax())


@cache
def _gallery(width: int) -> Floats:
    return np.random.default_rng(0).random((CATS * PHOTOS_OF_CAT, width), np.float32)


def _networks(setting: Setting) -> Sequence[Network]:
    if setting.folder:
        return _sessions(setting)
    import torch

    torch.set_num_threads(setting.threads)
    return _in_torch(setting.is_channels_last)


@cache
def _in_torch(is_channels_last: bool) -> list[Network]:
    import torch

    from benchmarks.speed.baseline_networks import published

    layout = torch.channels_last if is_channels_last else torch.contiguous_format

    @torch.inference_mode()
    def run(network: torch.nn.Module, values: Floats) -> Floats:
        return network(torch.from_numpy(values).to(memory_format=layout)).numpy()

    return [partial(run, network.to(memory_format=layout)) for network in published()]


@cache
def _sessions(setting: Setting) -> list[Network]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = setting.threads
    options.add_session_config_entry("session.intra_op.allow_spinning", str(int(setting.spins)))
    # Spinning helps within a run. After it, it would only take cores from the other network.
    options.add_session_config_entry("session.force_spinning_stop", "1")

    def run(session: onnxruntime.InferenceSession, values: Floats) -> Floats:
        return session.run(None, {"input": values})[0]

    return [
        partial(run, onnxruntime.InferenceSession(setting.folder / name, options))
        for name in (DETECTOR, EMBEDDER)
    ]
