"""Vine rollouts (arXiv 1502.05477): where the policy is unsure, several actions from one state.

A game tells of the one action that was played, and a trained policy seldom plays its second best.
Here copies of the game branch off, each with another action, but with the same hidden cards, pile
and opponents. Each runs to the learner's first choice in a later turn, where the critic judges it.
"""

from typing import NamedTuple

import numpy as np
from torch import Tensor

from agents.network.bot import NetworkBot
from cardtable.compiler import Array
from cardtable.envs.single_agent import SingleAgentBatch
from experiments.training.env import TrainingEnv, undiscounted
from experiments.training.network import BARRED
from experiments.training.settings import Training

NO_BRANCH = -1
TEMPERATURE = 2.5  # of the policy that picks branches, so that it also tries what is unlikely
_ALIKE = 1e-4  # a gap between logits


class Branches(NamedTuple):
    """Copies of games at one table, each with the action that it is to try."""

    cells: Array  # where each belongs among a rollout's choices
    actions: Array
    games: SingleAgentBatch


class Vine:
    """Branches are noted at each step, and played together when the rollout is over."""

    def __init__(self, settings: Training, env: TrainingEnv, layers: Array, seed: int) -> None:
        """`layers` must hold the learner's network during each rollout."""
        if env.users_bots:
            raise ValueError(
                "branches copy games in mid-play, so each opponent must be a built-in bot or "
                f"a weights file, not {env.users_bots[0].name}"
            )
        self._settings, self._env, self._layers = settings, env, layers
        self._rng = np.random.default_rng(seed)
        self._choices: list[Array] = []
        self._waiting: list[list[Branches]] = [[] for _ in env.parts]

    def branch(self, log_chances: Tensor) -> None:
        """Is shown the policy in each game, before the games move on."""
        choices = pick(log_chances.cpu().numpy(), self._settings.branches, self._rng)
        cells = len(self._choices) * choices.size + np.arange(choices.size).reshape(choices.shape)
        actions = np.take_along_axis(self._env.game_actions, choices, axis=1)
        for (rows, batch), waiting in zip(self._env.parts, self._waiting, strict=True):
            tried = choices[rows] != NO_BRANCH
            games = batch.fork(tried.nonzero()[0])
            waiting.append(Branches(cells[rows][tried], actions[rows][tried], games))
        self._choices.append(choices)

    def harvest(self) -> tuple[Array, Array]:
        """For each decision since the last harvest: the choices tried, and the return of each."""
        choices = np.concatenate(self._choices)
        returns = np.zeros(choices.size, np.float32)
        for (rows, _), waiting in zip(self._env.parts, self._waiting, strict=True):
            cells, actions, forks = zip(*waiting, strict=True)
            games, gamma = SingleAgentBatch.joined(forks), self._env.gammas[rows.start]
            returns[np.concatenate(cells)] = self._play_out(games, np.concatenate(actions), gamma)
            waiting.clear()
        self._choices.clear()
        return choices, returns.reshape(choices.shape)

    def _play_out(self, games: SingleAgentBatch, actions: Array, gamma: float) -> Array:
        settings, rules, states = self._settings, games.rules, games.states
        learner = NetworkBot(
            "learner", rules, 0, self._layers, 0, settings.features, settings.actions
        )
        own, first_turn = (1 << games.seats).astype(np.uint8), states.games["turn"].copy()
        returns, discounts = np.zeros(len(games), np.float32), np.ones(len(games))
        while not games.ended.all():
            returns += games.step(actions, deal_again=False)[0]
            discounts[~games.ended] *= gamma
            games.ended |= states.games["turn"] != first_turn
            actions = learner.decide(states, own * ~games.ended, games.bot_seeds)
        learner.add_values(states, returns)
        loss = undiscounted(rules)
        return loss + discounts * (returns - loss)


def pick(log_chances: Array, most: int, rng: np.random.Generator) -> Array:
    """For each game, the best choice and up to `most` - 1 others; or none, if it has no rival.

    Another is picked as often as its odds against the best, at the temperature. One with the same
    logit is left out: the two look alike to the network, as two unseen cards do.
    """
    gaps = log_chances.max(axis=1, keepdims=True) - log_chances
    rivals, keys = (gaps > _ALIKE) & (gaps < -BARRED / 2), np.full_like(gaps, -np.inf)
    keys[rivals] = rng.exponential(size=rivals.sum()) - gaps[rivals] / TEMPERATURE
    keys[np.arange(len(keys)), log_chances.argmax(axis=1)] = np.inf
    choices = np.argsort(-keys, axis=1, kind="stable")[:, :most]
    tried = np.take_along_axis(keys, choices, axis=1) > 0
    return np.where(tried & tried[:, 1:2], choices, NO_BRANCH)


def branch_loss(log_chances: Tensor, choices: Tensor, returns: Tensor, entropy: float) -> Tensor:
    """Least where the logits of the branches are their returns over `entropy`, up to a constant.

    That is also where the policy gradient with this entropy bonus is at rest.
    """
    tried = choices != NO_BRANCH
    count = tried.sum(1, keepdim=True).clamp(min=1)

    def centred(values: Tensor) -> Tensor:
        return (values - (values * tried).sum(1, keepdim=True) / count) * tried

    logits = centred(log_chances.gather(1, choices.clamp(min=0)))
    return (logits * (entropy * logits - 2 * centred(returns))).sum(1).mean()
