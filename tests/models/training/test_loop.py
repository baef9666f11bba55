import pytest
import torch

from core.progress import unwatched
from models.training import loop


def trained(checkpoint, track=unwatched):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(3, 3), torch.nn.Dropout(0.5))

    def loss(random):
        return network(torch.tensor(random.normal(size=(4, 3))).float()).square().mean()

    loop.fit(
        network,
        torch.optim.AdamW(network.parameters(), 0.1),
        loss,
        loop.Run(10, 7, checkpoint, track),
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
