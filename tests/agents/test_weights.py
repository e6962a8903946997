"""Weights files, and the networks that ship."""

import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy

import agents
import kabooenv
import kungfoodenv
from agents.network import weights
from agents.network.layers import CRITIC
from agents.registry import weights_path
from cardtable.core.layout import Layout
from cardtable.core.state import MAX_OBSERVATION
from kungfoodenv.deck.cards import MAX_KINDS
from kungfoodenv.engine.observation import sections

KABOO = kabooenv.Rules()
SHIPPED = weights_path("ppo", KABOO)


def test_a_shipped_network_is_small_and_says_how_it_was_made(game):
    path = weights_path("ppo-v0", game.rules())
    network = weights.read(path, game.rules())
    assert path.stat().st_size < 2_000_000
    assert network.command.startswith(f"cardtable train {game.name} ")
    assert f"--seed {network.seed} " in network.command
    assert network.steps > 1_000_000


def test_a_network_plays_without_torch():
    script = (
        "import sys, agents, kabooenv; batch = kabooenv.batch(2, 0);"
        "agents.load('ppo', batch.rules).act_batch(batch); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_saved_weights_read_back_whole(tmp_path):
    network = weights.read(SHIPPED, KABOO)
    weights.save(tmp_path / "copy", KABOO, network)
    again = weights.read(tmp_path / "copy", KABOO)
    assert again.layers.tobytes() == network.layers.tobytes()
    assert (again.command, again.seed, again.steps) == (
        network.command,
        network.seed,
        network.steps,
    )
    assert agents.load(tmp_path / "copy", KABOO).name == str(tmp_path / "copy")


def rewritten(tensors=None, **metadata):
    with safetensors.safe_open(SHIPPED, "numpy") as file:
        layers = safetensors.numpy.load_file(SHIPPED) | (tensors or {})
        return safetensors.numpy.save(layers, file.metadata() | metadata)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"", "cut short"),
        (lambda: SHIPPED.read_bytes()[:-9], "cut short"),
        (lambda: b"PK\x03\x04 a zip of pickles", "not a safetensors file"),
        (lambda: safetensors.numpy.save({"x": np.zeros(1)}), "not a cardtable-weights file"),
        (lambda: rewritten(game="kungfood-v0"), "is for kungfood-v0, not for kaboo-v0"),
        (lambda: rewritten(format_version="2"), "format version 2"),
        (lambda: rewritten(options="7"), "metadata is damaged"),
        (lambda: rewritten(steps="{"), "metadata is damaged"),
        (lambda: rewritten({"core": np.zeros((2, 2), np.float32)}), "'core'"),
        (lambda: rewritten({"value": np.full((CRITIC + 1, 1), np.nan, np.float32)}), "'value'"),
        (lambda: bytes(weights.MOST_BYTES + 1), "too large"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, content, message):
    path = tmp_path / "bad.safetensors"
    path.write_bytes(content())
    with pytest.raises(ValueError, match=f"bad.safetensors: .*{message}"):
        agents.load(path, KABOO)


def test_rules_that_a_network_has_not_learnt_are_refused():
    with pytest.raises(ValueError, match=r"trained with pairs=False.*--rule pairs="):
        agents.load("ppo", kabooenv.Rules(pairs=True))
    text = "id,type,sound,count,value,resolve,opportunity,compatible,trigger\n"
    text += "s,start,Woo,10,1,0,0,,\na,attack,Cho,10,5,0,0,Cho,\n"
    with pytest.raises(ValueError, match="trained with another deck_file"):
        agents.load("ppo", kungfoodenv.Rules(deck_file={"csv": text}))


def test_the_largest_observations_fit_a_networks_buffer():
    assert kabooenv.Rules(num_players=8, max_slots=12).layout.size <= MAX_OBSERVATION
    assert Layout(sections(8, MAX_KINDS, 1)).size <= MAX_OBSERVATION
