"""A start from imitating a bot, for games whose rewards come too seldom to learn from nothing."""

import zlib
from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np
import torch

import agents
from cardtable.compiler import Array
from cardtable.core.rng import fold_in
from experiments.training.env import TrainingEnv
from experiments.training.network import SetPolicy
from experiments.training.settings import Training, name_of

EPOCHS, MINIBATCH, LEARNING_RATE = 5, 512, 3e-3
SLIPS = 0.02  # moves made at random, so that the network also sees how the teacher recovers
_FINAL_SHARE = 0.02  # of the learning rate
_DEALS = 2**60  # a key of deals that no other game of the run has
_UNTAUGHT = -1  # the teacher picked an action that the network does not have


class Demonstrations(NamedTuple):
    """How far imitation has come.

    The features are too large to store. The teacher's choices are not, and playing them again
    gives the same features, unless an opponent follows no seed; the checksums tell.
    """

    choices: Array  # int8, steps by games
    checksums: Array  # uint32, of the features of each step
    updates: int = 0


def teacher_games(settings: Training) -> TrainingEnv:
    """The network cannot play yet, so the teacher's games are against `eval_opponent`."""
    env = TrainingEnv.of(settings, lambda rules: [agents.load(settings.eval_opponent, rules)])
    env.seed(int(fold_in(settings.seed, _DEALS)))
    return env


def learn_by_imitation(
    settings: Training, env: TrainingEnv, policy: SetPolicy, done: Demonstrations | None
) -> Iterator[tuple[Demonstrations, float]]:
    """Goes on from `done`. After each piece of work, yields all that is done, and its share."""
    features, choices, recorded = yield from demonstrate(settings, env, done)
    if not len(choices):
        raise ValueError(
            f"the teacher {name_of(settings.teacher)} chose nothing that the network may choose"
        )
    batches = [
        rows for _ in range(EPOCHS) for rows in torch.split(torch.randperm(len(choices)), MINIBATCH)
    ]
    for update in range(recorded.updates, len(batches)):
        rows = batches[update].numpy()
        observations = torch.as_tensor(features[rows], device=policy.device)
        actions = torch.as_tensor(choices[rows], dtype=torch.int64, device=policy.device)
        _, log_chances, _ = policy.evaluate_actions(observations, actions)
        for group in policy.optimizer.param_groups:
            group["lr"] = LEARNING_RATE * (1 - (1 - _FINAL_SHARE) * update / len(batches))
        policy.optimizer.zero_grad()
        torch.autograd.backward(-log_chances.mean())
        policy.optimizer.step()
        yield recorded._replace(updates=update + 1), (1 + (update + 1) / len(batches)) / 2
    policy.optimizer.state.clear()  # PPO's gradients are of another size


def demonstrate(
    settings: Training, env: TrainingEnv, done: Demonstrations | None
) -> Generator[tuple[Demonstrations, float], None, tuple[Array, Array, Demonstrations]]:
    """Yields likewise, and returns features from the teacher's games with its choices."""
    env.add_teacher(settings.teacher)
    rng, features = np.random.default_rng(settings.seed), env.reset()
    steps = -(-settings.demonstrations // env.num_envs)
    choices, checksums = np.empty((steps, env.num_envs), np.int8), np.empty(steps, np.uint32)
    updates, seen = done.updates if done else 0, []
    for step in range(steps):
        allowed, checksums[step] = env.action_masks(), zlib.crc32(features.data)
        if done and step < len(done.checksums) and done.checksums[step] == checksums[step]:
            choices[step] = done.choices[step]
        else:
            agrees = env.teachers_choices() & allowed
            choices[step] = np.where(agrees.any(axis=1), agrees.argmax(axis=1), _UNTAUGHT)
            recorded = Demonstrations(choices[: step + 1], checksums[: step + 1], updates)
            yield recorded, (step + 1) / steps / 2
        taught = choices[step] != _UNTAUGHT
        seen.append(features[taught])
        follows = taught & (rng.random(env.num_envs) > SLIPS)
        anything = (allowed * (1 + rng.random(allowed.shape))).argmax(axis=1)
        env.step_async(np.where(follows, choices[step], anything))
        features = env.step_wait()[0]
    return (
        np.concatenate(seen),
        choices[choices != _UNTAUGHT],
        Demonstrations(choices, checksums, updates),
    )
