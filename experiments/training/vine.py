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
from cardtable.core.state_array import StateArray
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
    games: Array  # bytes
    actions: Array
    seats: Array  # the learner's
    opponent_seats: Array
    opponent_seeds: Array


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
        for (rows, batch, _), waiting in zip(self._env.parts, self._waiting, strict=True):
            tried = choices[rows] != NO_BRANCH
            at = tried.nonzero()[0]
            games = batch.states.select(at).games.view(np.uint8)
            table = batch.seats[at], *batch.lineups(at)
            waiting.append(Branches(cells[rows][tried], games, actions[rows][tried], *table))
        self._choices.append(choices)

    def harvest(self) -> tuple[Array, Array]:
        """For each decision since the last harvest: the choices tried, and the return of each."""
        choices = np.concatenate(self._choices)
        returns = np.zeros(choices.size, np.float32)
        for (rows, batch, _), waiting in zip(self._env.parts, self._waiting, strict=True):
            branches = Branches(*map(np.concatenate, zip(*waiting, strict=True)))
            returns[branches.cells] = self._play_out(batch, branches, self._env.gammas[rows.start])
            waiting.clear()
        self._choices.clear()
        return choices, returns.reshape(choices.shape)

    def _play_out(self, batch: SingleAgentBatch, branches: Branches, gamma: float) -> Array:
        rules, features, actions = batch.rules, self._settings.features, self._settings.actions
        learner = NetworkBot("learner", rules, 0, self._layers, 0, features, actions)
        states = StateArray(rules, branches.games.view(batch.states.games.dtype))
        own, seeds = (1 << branches.seats).astype(np.uint8), branches.opponent_seeds
        rewards = np.zeros((len(states), rules.num_players), np.float32)
        first_turn, discounts = states.games["turn"].copy(), np.ones(len(states))

        states.play(branches.actions, rewards)
        live = ~states.over
        while live.any():
            for bot, seats in zip(batch.opponents, branches.opponent_seats.T, strict=True):
                bot.play_seats(states, seats * live, seeds, rewards)
            batch.observer.play_seats(states, own * live, seeds, rewards)
            asked = states.asks(own * live)
            discounts[asked] *= gamma
            live &= ~(states.over | (asked & (states.games["turn"] != first_turn)))
            states.play(learner.decide(states, own * live, seeds), rewards)

        returns = rewards[np.arange(len(states)), branches.seats]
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
