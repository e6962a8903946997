"""Short runs of the examples that learn, each held to the rating that it ends with."""

import csv
import runpy
import sys

import pytest

from tests.processes import ROOT


@pytest.fixture
def rated(tmp_path, monkeypatch):
    """The interval of the example's win rate against its rival."""

    def run(example, flags):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [example, *flags.split(), "--deals", "300"])
        runpy.run_path(str(ROOT / "examples" / example), run_name="__main__")
        (ratings,) = tmp_path.glob("runs/*/ratings.csv")
        with ratings.open(encoding="utf-8") as file:
            (own,) = (row for row in csv.DictReader(file) if "heuristic" not in row["bot"])
        assert own["forfeits"] == "0"
        return float(own["win_rate_low"]), float(own["win_rate_high"])

    return run


# Untrained, each network wins under 5%.
@pytest.mark.parametrize(
    ("example", "flags", "least"),
    [
        ("maskable_ppo.py", "160000 --game kungfood-v0", 0.05),
        ("selfplay_ppo.py", "--total-timesteps 300000 --num-envs 256 --minibatch-size 512", 0.15),
        ("memory_ppo.py", "--total-timesteps 260000 --imitation 0.95", 0.10),
    ],
)
def test_an_example_learns(rated, example, flags, least):
    assert rated(example, flags)[0] > least
