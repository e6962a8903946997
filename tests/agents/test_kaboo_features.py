"""Format 2 of Kaboo's features counts totals as the rules do."""

import numpy as np
import pytest

import agents
import kabooenv
from agents.kaboo import features, features_v2
from agents.network import weights
from agents.network.bot import NetworkBot
from agents.network.features import SCALE
from agents.registry import weights_path
from experiments.training.env import encoder
from kabooenv.engine.cards import KIND, KIND_VALUE, RED_KING
from kabooenv.engine.state import NONE


def total(state, pairs):
    seat = int(state["asked"])
    cards = state["slots"][8 * seat : 8 * seat + 8]
    kinds, counts = np.unique(KIND[state["face"][cards[cards != NONE]]], return_counts=True)
    counts = np.where(pairs & (kinds != RED_KING), counts % 2, counts)
    return counts @ KIND_VALUE[kinds] + state["fines"][seat]


@pytest.mark.parametrize("pairs", [False, True])
def test_a_hand_that_is_known_has_its_true_total(pairs):
    batch = kabooenv.batch(300, 0, num_players=3, pairs=pairs, jokers=2)
    bot, setup, checked = agents.load("heuristic@plain", batch.rules), batch.rules.setup, []
    for _ in range(60):
        batch.step(bot.act_batch(batch))
    encoded = np.zeros(len(batch), features_v2.FEATURES)
    encoder(batch.rules, 2)(batch.states.games, setup, True, encoded)
    for state, row in zip(batch.states.games, encoded, strict=True):
        mean, spread = row["seats"][0, features.SEAT : features.SEAT + 2] / SCALE
        true = total(state, pairs)
        assert row["privileged"][0] == round((true - state["fines"][state["asked"]]) / 10 * SCALE)
        checked += [mean == round(true / 10 * SCALE) / SCALE] * int(spread == 0)
    assert len(checked) > 20
    assert all(checked)


def test_layers_tell_their_format(tmp_path):
    rules = kabooenv.Rules()
    layers = weights.read(weights_path("ppo-v0", rules), rules).layers
    weights.save(tmp_path / "old.safetensors", rules, weights.Network(layers, {}, "", 0, 0))
    assert weights.read(tmp_path / "old.safetensors", rules).format_version == 1
    with pytest.raises(ValueError, match="do not fit"):
        NetworkBot("wrong", rules, 0, layers, format_version=2)
