"""Runs a job without its output, in a process of its own, and watches its memory."""

import asyncio
import io
import multiprocessing
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import partial

import psutil


@contextmanager
def memory_samples() -> Iterator[list[float]]:
    """Resident megabytes. The system's own peak would count the loading of the networks."""
    samples, done, process = [], threading.Event(), psutil.Process()

    def sample() -> None:
        samples.append(process.memory_info().rss / 1e6)
        while not done.wait(0.02):
            samples.append(process.memory_info().rss / 1e6)

    (sampler := threading.Thread(target=sample)).start()
    try:
        yield samples
    finally:
        done.set()
        sampler.join()


def quietly(job: Callable[[], Awaitable[object]]) -> object:
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        return asyncio.run(job())


def apart(job: Callable[..., Awaitable[object]], *arguments: object) -> object:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(quietly, partial(job, *arguments)).result()
