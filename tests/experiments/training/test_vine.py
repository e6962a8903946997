"""`--branches`: several actions from one state."""

import numpy as np
import pytest
import torch

import agents
import kabooenv
from agents.network import weights
from agents.network.features import CHOICES
from agents.registry import weights_path
from experiments.training import ppo, vine
from experiments.training.env import TrainingEnv
from experiments.training.network import BARRED, SetNetwork
from experiments.training.run import train
from experiments.training.settings import Training
from experiments.training.vine import NO_BRANCH, Vine, branch_loss, pick

RULES = kabooenv.Rules(num_players=2)


def picks(logits, most, games=20_000):
    return pick(np.tile(np.float32(logits), (games, 1)), most, np.random.default_rng(0))


def test_a_rival_is_tried_as_often_as_its_odds_at_the_temperature():
    tried = picks([-5, BARRED, 0, -1, 0], most=4)
    shares = [(tried == choice).any(axis=1).mean() for choice in range(5)]
    far, near = np.exp(np.array([-5, -1]) / vine.TEMPERATURE)
    assert shares == pytest.approx([far, 0, 1 - (1 - far) * (1 - near), near, 0], abs=0.01)
    assert set(tried[:, 0]) == {2, NO_BRANCH}
    assert ((tried[:, 0] == NO_BRANCH) == (tried[:, 1] == NO_BRANCH)).all()


def test_no_more_branches_are_tried_than_asked_for():
    tried = picks(-np.arange(8) / 100, most=3)
    assert tried.shape[1] == 3
    assert set(tried.ravel()) == set(range(8))


def test_the_loss_is_least_at_the_returns_over_the_entropy_bonus():
    tried = torch.tensor([[3, 0, 1], [2, 1, NO_BRANCH], [NO_BRANCH] * 3])
    returns = torch.tensor([[0.3, 0.1, -0.2], [0.0, 0.4, 9.0], [9.0, 0.0, 0.0]])
    logits = torch.zeros(3, 4, requires_grad=True)
    optimizer = torch.optim.SGD([logits], lr=5)
    for _ in range(60):
        optimizer.zero_grad()
        branch_loss(logits.log_softmax(1), tried, returns, entropy=0.1).backward()
        optimizer.step()
    expected = [[1 / 3, -8 / 3, 0, 7 / 3], [0, 2, -2, 0], [0, 0, 0, 0]]
    np.testing.assert_allclose(logits.detach(), expected, atol=1e-3)


@pytest.mark.parametrize("table", ["2", "4,gamma=0.9"])
def test_a_branch_returns_what_the_game_itself_does_after_that_action(game, table):
    rules = game.rules(num_players=2)
    network = weights.read(weights_path("ppo", rules), rules)
    settings = Training(
        rules, "", tables=[table], games=96, features=network.format_version, branches=3
    )
    env = TrainingEnv.of(settings, lambda at: [agents.load(b, at) for b in ("random", "heuristic")])
    env.seed(0)
    features, judge = env.reset(), SetNetwork(env.features)
    judge.adopt(network.layers)

    def best_and_value(features):
        logits, values = (out.detach().numpy() for out in judge(torch.from_numpy(features)))
        return np.where(env.action_masks(), logits, BARRED).argmax(axis=1), values[:, 0]

    for _ in range(12):
        features = env.step(best_and_value(features)[0])[0]
    grown, states = Vine(settings, env, network.layers, seed=0), env.parts[0].batch.states
    before = states.copy().games
    grown.branch(torch.from_numpy(np.where(env.action_masks(), -np.arange(CHOICES) / 99, BARRED)))
    tried, returns = grown.harvest()
    assert states.games.tobytes() == before.tobytes()

    live = branched = tried[:, 1] != NO_BRANCH
    choices = np.where(branched, tried[:, 1], best_and_value(features)[0])
    played, discount = np.zeros(len(live)), 1.0
    while live.any():
        features, rewards, done, _ = env.step(choices)
        choices, values = best_and_value(features)
        is_judged = ~done & (states.games["turn"] != before["turn"])
        played += live * discount * (rewards + is_judged * env.gammas * values)
        live, discount = live & ~done & ~is_judged, discount * env.gammas
    assert branched.sum() > 80
    assert returns[branched, 1].std() > 0.02
    # Two slots can look alike, and then rounding picks between them.
    assert np.isclose(returns[:, 1], played, atol=1e-3)[branched].mean() > 0.95


def test_a_network_learns_from_branches_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(ppo, "of_choices", lambda log_chances, _: 0 * log_chances[:, 0].detach())
    quick = {"games": 256, "minibatch": 512, "curve_games": 400, "checkpoints": 1}
    settings = Training(RULES, tmp_path, 60_000, opponents="heuristic", branches=4, **quick)
    first, last = train(settings).curve
    assert last.win_rate > first.win_rate + 0.1


def test_a_table_at_which_the_policy_is_sure_has_no_branches():
    settings = Training(RULES, "", games=4, branches=2)
    env = TrainingEnv.of(settings, lambda at: [agents.load("heuristic", at)])
    env.reset()
    grown = Vine(settings, env, weights.blank_layers(RULES), seed=0)
    grown.branch(torch.where(torch.arange(CHOICES) == 0, 0, BARRED).expand(4, -1))
    assert (grown.harvest()[0] == NO_BRANCH).all()


def test_an_opponent_that_is_a_users_code_is_refused(tmp_path):
    mine = agents.Policy(lambda observations, masks: masks, "raw", "legal", name="mine")
    with pytest.raises(ValueError, match="built-in bot or a weights file, not mine"):
        train(Training(RULES, tmp_path / "run", opponents=("self", mine), branches=2))
    assert not (tmp_path / "run").exists()
