"""Takes times in turns, so that a busy moment of the machine hits every contender alike."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

PHOTOS_A_TURN = 10
# OpenMP's and onnxruntime's idle threads spin for up to 0.2 s, on the next contender's cores.
PAUSE_SECONDS = 0.25


@dataclass(slots=True)
class Times:
    """In milliseconds."""

    each: list[float] = field(default_factory=list)
    cpu: float = 0
    """Of all the process's threads, for all the photos."""

    @property
    def median(self) -> float:
        return float(np.median(self.each))

    @property
    def slow(self) -> float:
        return float(np.percentile(self.each, 95))

    @property
    def mean_cpu(self) -> float:
        return self.cpu / len(self.each)


Contender = Callable[[Sequence[bytes]], Awaitable[Times]]


def timed(
    answer: Callable[[bytes], Awaitable[Any]],
    cpu_seconds: Callable[[], float] = time.process_time,
    *,
    gives_its_end: bool = False,
) -> Contender:
    async def contend(photos: Sequence[bytes]) -> Times:
        times, cpu_before = Times(), cpu_seconds()
        for photo in photos:
            start = time.perf_counter()
            result = await answer(photo)
            times.each.append(1000 * ((result if gives_its_end else time.perf_counter()) - start))
        times.cpu = 1000 * (cpu_seconds() - cpu_before)
        return times

    return contend


async def seconds_of(work: Awaitable[object]) -> float:
    start = time.perf_counter()
    await work
    return time.perf_counter() - start


async def in_turns(
    contenders: Mapping[str, Contender], photos: Sequence[bytes], warm_up: Sequence[bytes]
) -> dict[str, Times]:
    for contender in contenders.values():
        await contender(warm_up)
    results = {name: Times() for name in contenders}
    for start in range(0, len(photos), PHOTOS_A_TURN):
        for name, contender in contenders.items():
            await asyncio.sleep(PAUSE_SECONDS)
            turn = await contender(photos[start : start + PHOTOS_A_TURN])
            results[name].each += turn.each
            results[name].cpu += turn.cpu
    return results


def print_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print()
    for row in (heading, ["---"] * len(heading), *rows):
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("|", " | ".join(cells), "|", flush=True)


def print_times(title: str, results: Mapping[str, Times]) -> None:
    print_table(
        [title, "Median ms", "95th percentile ms", "Mean CPU ms"],
        [[name, times.median, times.slow, times.mean_cpu] for name, times in results.items()],
    )


@dataclass(frozen=True, slots=True)
class Goal:
    measure: str
    found: float
    least: float | None = None
    most: float | None = None

    @property
    def row(self) -> list[str]:
        is_met = self.found >= self.least if self.least else self.found <= self.most
        goal = f"at least {self.least:g}" if self.least else f"at most {self.most:.3g}"
        return [self.measure, f"{self.found:.2f}", goal, "met" if is_met else "MISSED"]
