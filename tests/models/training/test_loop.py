import math

import pytest
import torch

from core.progress import unwatched
from models.training import loop


def trained(checkpoint, track=unwatched, steps=10, seconds=math.inf):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(3, 3), torch.nn.Dropout(0.5))

    def loss(random):
        return network(torch.tensor(random.normal(size=(4, 3))).float()).square().mean()

    loop.fit(
        network,
        torch.optim.AdamW(network.parameters(), 0.1),
        loss,
        loop.Run(steps, 7, checkpoint, track, seconds),
    )
    return network[0].weight.tolist()


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", -1)
    resumed_steps = []

    def interrupt(steps, _label):
        yield from steps[:4]
        raise KeyboardInterrupt

    def watch(steps, _label):
        resumed_steps.extend(steps)
        return steps

    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path / "broken.pt", interrupt)
    assert trained(tmp_path / "broken.pt", watch) == trained(tmp_path / "whole.pt")
    assert resumed_steps == [4, 5, 6, 7, 8, 9]


def test_a_run_that_is_out_of_time_ends_its_schedule_for_good(tmp_path):
    weights = trained(tmp_path / "timed.pt", steps=10**9, seconds=0.1)
    saved = torch.load(tmp_path / "timed.pt")
    assert saved["optimizer"]["param_groups"][0]["lr"] == pytest.approx(0.001)
    assert trained(tmp_path / "timed.pt", steps=10**9) == weights
