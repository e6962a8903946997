"""Weights files, and the networks that ship."""

import dataclasses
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
from cardtable.core.state import MAX_OBSERVATION
from cardtable.layout import Layout
from kungfoodenv.deck.cards import MAX_KINDS
from kungfoodenv.engine.observation import sections

KABOO = kabooenv.Rules()
SHIPPED = weights_path("ppo", KABOO)


def test_a_shipped_network_is_small_and_says_how_it_was_made(game):
    path = weights_path("ppo-v0", game.rules())
    network = weights.read(path, game.rules())
    assert path.stat().st_size < 2_000_000
    assert network.command.startswith(f"cardtable train {game.name}")
    assert f"--seed {network.seed} " in network.command
    assert network.steps > 1_000_000


def test_a_network_and_its_search_play_without_torch():
    script = (
        "import sys, agents, kabooenv; batch = kabooenv.batch(2, 0);"
        "[agents.load(bot, batch.rules).act_batch(batch) for bot in ('ppo', 'search')];"
        "print('torch' in sys.modules)"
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


def test_equal_weights_are_equal_bytes(tmp_path):
    for copy in range(5):
        weights.save(tmp_path / str(copy), KABOO, weights.read(SHIPPED, KABOO))
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 1


@pytest.mark.parametrize("number", [np.nan, np.inf])
def test_weights_that_are_not_finite_are_not_written(tmp_path, number):
    network = weights.read(SHIPPED, KABOO)
    network.layers["core"][0, 3, 3] = number
    with pytest.raises(ValueError, match="not written: the tensor 'core' is not finite"):
        weights.save(tmp_path / "copy", KABOO, network)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("rules", "pruned"),
    [(KABOO, "slot:3:3"), (kungfoodenv.Rules(num_players=2, explicit_calls=True), "pass")],
    ids=["kaboo", "kungfood"],
)
def test_a_file_plays_the_actions_that_it_was_trained_on(tmp_path, rules, pruned):
    """With no weights all choices are as likely, so a network shows all that it has."""
    blank = weights.Network(weights.blank_layers(rules), rules.options(), "", 0, 0)
    chosen = {}
    for actions in ("sensible", "legal"):
        weights.save(tmp_path / actions, rules, dataclasses.replace(blank, actions=actions))
        env, sensible = rules.game.env(**rules.options()), agents.load("heuristic", rules)
        env.reset(seed=0)
        while (seat := env.seat(env.agent_selection)).view.question not in ("tap", "say"):
            env.step(sensible.act(seat))
        bot = weights.read(tmp_path / actions, rules).bot(actions, rules, 0, temperature=1)
        chosen[actions] = {bot.act(seat) for _ in range(300)}
    assert chosen["legal"] == set(seat.legal_actions)
    assert rules.action_names.index(pruned) in chosen["legal"] - chosen["sensible"]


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
        (lambda: rewritten(format_version="9"), "format version 9"),
        (lambda: rewritten(options="7"), "metadata is damaged"),
        (lambda: rewritten(steps="{"), "metadata is damaged"),
        (lambda: rewritten(steps='"many"'), "steps is 'many'"),
        (lambda: rewritten(actions='"all"'), "actions must be 'sensible' or 'legal'"),
        (lambda: rewritten({"value": np.full((CRITIC + 1, 1), 1e300)}), "fit in float32"),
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
    with pytest.raises(ValueError, match=r"trained with pairs=False, not True.*--start-from"):
        agents.load("ppo-v0", kabooenv.Rules(pairs=True))
    text = "id,type,sound,count,value,resolve,opportunity,compatible,trigger\n"
    text += "s,start,Woo,10,1,0,0,,\na,attack,Cho,10,5,0,0,Cho,\n"
    with pytest.raises(ValueError, match="trained with another deck_file"):
        agents.load("ppo", kungfoodenv.Rules(deck_file={"csv": text}))
    with pytest.raises(ValueError, match="is for kungfood-v0, not for kungfood-v1"):
        agents.load(weights_path("ppo", kungfoodenv.kungfood_v0.Rules()), kungfoodenv.Rules())


def test_the_largest_observations_fit_a_networks_buffer():
    assert kabooenv.Rules(num_players=8, max_slots=12).layout.size <= MAX_OBSERVATION
    assert Layout(sections(8, MAX_KINDS, 1)).size <= MAX_OBSERVATION
