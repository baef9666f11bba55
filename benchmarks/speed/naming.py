"""The time from a photo's bytes to its answer, one photo at a time."""

from dataclasses import replace
from functools import partial

from benchmarks.speed.bench import Bench
from benchmarks.speed.timing import Goal, in_turns, print_times

CORE = "whichcat, core"


async def against_baselines(bench: Bench) -> list[Goal]:
    baselines = await bench.baselines()
    settings = [
        in_torch := await baselines.best_published(bench.warm_up[:5]),
        replace(in_torch, is_channels_last=True),
        await baselines.best_assembled(bench.warm_up),
    ]
    contenders = {str(setting): partial(baselines.times, setting) for setting in settings}
    results = await in_turns(
        contenders | {CORE: bench.core}, bench.samples.questions, bench.warm_up
    )
    print_times("A 1280 px photo", results)
    published, _, assembled, core = results.values()
    return [
        Goal("Times as fast as the first baseline", published.median / core.median, least=5),
        Goal("Times as fast as the second baseline", assembled.median / core.median, least=2),
        Goal("95th percentile, ms", core.slow, most=assembled.median),
    ]
