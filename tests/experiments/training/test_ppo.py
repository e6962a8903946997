"""What the trainer adds to MaskablePPO."""

import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

import agents
import kabooenv
from experiments.training import ppo
from experiments.training.env import TrainingEnv
from experiments.training.network import SetPolicy
from experiments.training.settings import Training

RULES = kabooenv.Rules(num_players=2)


def games():
    env = TrainingEnv(RULES, (2,), 16, lambda rules: [agents.load("heuristic", rules)])
    env.seed(0)
    return env


def learnt(model):
    model.set_logger(Logger(None, []))
    model.env.seed(0)
    return model.learn(256, log_interval=None)


def ours(**settings):
    training = Training(RULES, "unused", games=16, **settings)
    return learnt(ppo.make_model(training, games(), lambda: 0.003))


def test_with_no_branches_the_update_is_that_of_maskable_ppo():
    mine, env = ours(minibatch=256, epochs=2, value_weight=3), games()
    flags = {"n_steps": 16, "batch_size": 256, "n_epochs": 2, "gamma": 1.0, "gae_lambda": 0.8}
    network = {"features": env.features}
    stock = learnt(
        MaskablePPO(
            SetPolicy, env, 0.003, seed=mine.seed, vf_coef=3, policy_kwargs=network, **flags
        )
    )
    for one, other in zip(mine.policy.parameters(), stock.policy.parameters(), strict=True):
        assert (one - other).abs().mean() < 2e-4  # a step moves them by about 1e-3
    for name in ("policy_gradient_loss", "value_loss", "entropy_loss"):
        logged = (model.logger.name_to_value[f"train/{name}"] for model in (mine, stock))
        assert next(logged) == pytest.approx(next(logged), rel=0.02, abs=1e-6)
