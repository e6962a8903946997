"""A start from imitating a bot, for games whose rewards come too seldom to learn from nothing."""

import numpy as np
import torch

import agents
from cardtable.compiler import Array
from experiments.training.env import TrainingEnv
from experiments.training.muon import Muon
from experiments.training.policy import SetPolicy
from experiments.training.settings import Training

EPOCHS, MINIBATCH, LEARNING_RATE = 5, 512, 3e-3
SLIPS = 0.02  # moves made at random, so that the pupil also sees how the teacher recovers


def watch(settings: Training, env: TrainingEnv) -> tuple[Array, Array]:
    """Features from the teacher's games, and its choice in each."""
    teachers = [agents.load(settings.teacher, rules) for rules in env.rules_of_tables]
    rng, features = np.random.default_rng(settings.seed), env.reset()
    seen, chosen = [], []
    for _ in range(-(-settings.lessons // env.num_envs)):
        allowed = env.action_masks()
        agrees = env.choices_of(teachers) & allowed
        taught = agrees.any(axis=1)  # the teacher may pick an action that the network never has
        seen.append(features[taught])
        chosen.append(agrees.argmax(axis=1)[taught])
        follows = taught & (rng.random(env.num_envs) > SLIPS)
        anything = (allowed * (1 + rng.random(allowed.shape))).argmax(axis=1)
        env.step_async(np.where(follows, agrees.argmax(axis=1), anything))
        features = env.step_wait()[0]
    return np.concatenate(seen), np.concatenate(chosen)


def imitate(settings: Training, env: TrainingEnv, policy: SetPolicy) -> None:
    features, choices = watch(settings, env)
    allowed = features.view(env.features)[:, 0]["allowed"]
    optimiser = Muon(policy.parameters(), LEARNING_RATE)
    batches = [
        rows for _ in range(EPOCHS) for rows in torch.split(torch.randperm(len(choices)), MINIBATCH)
    ]
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.02, len(batches))
    for rows in map(np.asarray, batches):
        observations = torch.as_tensor(features[rows], device=policy.device)
        actions = torch.as_tensor(choices[rows], device=policy.device)
        _, log_chances, _ = policy.evaluate_actions(observations, actions, allowed[rows])
        optimiser.zero_grad()
        torch.autograd.backward(-log_chances.mean())
        optimiser.step()
        schedule.step()
