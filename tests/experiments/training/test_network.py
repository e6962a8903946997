"""The network in torch and the one in NumPy are the same function."""

import numpy as np
import pytest
import torch

import agents
from agents.description import describe
from agents.network import layers, weights
from agents.network.features import CHOICES
from agents.registry import weights_path
from cardtable.compiler import kernel
from experiments.training.env import encoder
from experiments.training.network import SetNetwork


@kernel(layers)
def forward_all(networks, features, logits):
    for row in range(len(features)):
        layers.forward(networks[0], features[row], logits[row])


def features_of(batch):
    features = np.zeros(len(batch), describe(batch.rules.game).encoder().FEATURES)
    encoder(batch.rules)(batch.states.games, batch.rules.setup, True, features)
    return features


def in_play(game, players):
    batch = game.make_batch(200, 0, num_players=players)
    bot = agents.load("heuristic", batch.rules)
    for _ in range(150):
        batch.step(bot.act_batch(batch))
    return batch


@pytest.mark.parametrize("players", [2, 3, 8])
def test_numpy_gives_torchs_outputs(game, players):
    batch = in_play(game, players)
    features = features_of(batch)
    shipped = weights.read(weights_path("ppo", batch.rules), batch.rules).layers
    network = SetNetwork(features.dtype)
    network.adopt(shipped)
    with torch.no_grad():
        expected = network(torch.tensor(features.view(np.int8).reshape(200, -1)))[0].numpy()
    logits, allowed = np.zeros((200, CHOICES), np.float32), features["allowed"] == 1
    forward_all(shipped, features, logits)
    assert expected[allowed].std() > 0.5
    np.testing.assert_allclose(logits[allowed], expected[allowed], rtol=1e-4, atol=1e-3)

    best = features["actions"][range(200), np.where(allowed, expected, -np.inf).argmax(axis=1)]
    # Two slots can look alike, and then rounding picks between them.
    assert (agents.load("ppo", batch.rules).act_batch(batch) == best).mean() > 0.95


def test_only_the_critic_reads_the_privileged_features(game):
    features = features_of(in_play(game, 2))
    blind = features.copy()
    blind["privileged"] = 0
    network = SetNetwork(features.dtype)
    seeing, unseeing = (
        network(torch.tensor(p.view(np.int8).reshape(200, -1))) for p in (features, blind)
    )
    assert torch.equal(seeing[0], unseeing[0])
    assert not torch.equal(seeing[1], unseeing[1])
