"""The compiled loops that Python calls, written once and compiled for each game.

They trust their input. Those that take `first` and `stop` work on that range of games, so that
threads can share the arrays.
"""

from functools import cached_property
from typing import Any

import numpy as np

from cardtable.chance import DICE, Seed, below, derive, skip
from cardtable.jit import Array, Record, compiled, inlined, kernel, prefetch, scratch
from cardtable.layout import put_all
from cardtable.seats import includes
from cardtable.state import MAX_ACTIONS, is_over, note_move, win_reward


@inlined
def fill(row: Array, value: int) -> None:
    for at in range(len(row)):
        row[at] = value


@compiled
def deal(engine: Any, games: Array, row: int, setup: Record, seed: Seed) -> None:
    games[row] = scratch(1, engine.STATE)[0]
    engine.start(games[row], setup, seed)


@inlined
def deal_seed(seed: Seed, row: Any, deals: Any) -> Seed:
    """The seed of one game of a batch, after that many earlier deals in its row."""
    return derive(derive(seed, row), deals)


@inlined
def advance(engine: Any, game: Record, setup: Record, action: int) -> None:
    note_move(game, action)
    engine.play(game, setup, action)


@compiled
def pay(engine: Any, game: Record, setup: Record, rewards: Array) -> None:
    """Adds what the last action earned to the rewards by seat."""
    for seat in range(setup.players):
        if setup.score_reward:
            rewards[seat] += engine.score_reward(game, setup, seat)
        else:
            rewards[seat] += win_reward(game, setup, seat)


@inlined
def legal_actions(engine: Any, game: Record, setup: Record, mask: Array) -> None:
    fill(mask, 0)
    if not is_over(game):
        engine.mark_legal(game, setup, mask)


@inlined
def list_actions(mask: Array, actions: Array) -> int:
    """Lists the actions of a mask in an array of MAX_ACTIONS, and returns how many they are."""
    count = 0
    for action in range(len(mask)):
        actions[count & (MAX_ACTIONS - 1)] = action
        count += mask[action]
    return count


@inlined
def random_legal(dice: Record, mask: Array) -> int:
    """One of the actions of a mask, or `pass` if it has none. Always takes one draw."""
    actions = scratch(MAX_ACTIONS, np.uint8)
    count = list_actions(mask, actions)
    chosen = actions[below(dice, count)]
    return int(chosen) if count else 0


@kernel()
def pick_random(
    first: int, stop: int, masks: Array, seed: Seed, draws: int, actions: Array
) -> None:
    dice = scratch(1, DICE)[0]
    dice.rng = seed
    skip(dice, draws + first)
    for row in range(first, stop):
        actions[row] = random_legal(dice, masks[row])


@kernel()
def first_illegal(first: int, stop: int, masks: Array, actions: Array) -> int:
    """The first game whose action is not in its mask, or else the number of games.

    A game that is over takes any action.
    """
    for row in range(first, stop):
        action = actions[row]
        if not 0 <= action < masks.shape[1]:
            return row
        if not masks[row, action] and list_actions(masks[row], scratch(MAX_ACTIONS, np.uint8)):
            return row
    return len(masks)


class Kernels:
    """The kernels of one game. Each is compiled, or read from the cache, when first called."""

    def __init__(self, engine: Any) -> None:
        self._engine = engine

    @cached_property
    def start(self) -> Any:
        engine = self._engine

        @kernel(engine)
        def start(games: Array, setups: Array, rows: Array, seeds: Array, deck: Array) -> None:
            """Deals each of `rows` from its seed, or from `deck` unless that is empty."""
            for row in rows:
                deal(engine, games, row, setups[0], seeds[row])
                if len(deck):
                    engine.stack(games[row], setups[0], deck)

        return start

    @cached_property
    def redeal(self) -> Any:
        engine = self._engine

        @kernel(engine)
        def redeal(games: Array, setups: Array, seat: int, seeds: Array) -> None:
            for row in range(len(games)):
                engine.redeal(games[row], setups[0], seat, seeds[row])

        return redeal

    @cached_property
    def observe(self) -> Any:
        engine = self._engine

        @kernel(engine)
        def observe(games: Array, setups: Array, seats: Array, reveal: bool, out: Array) -> None:
            for row in range(len(games)):
                fill(out[row], 0)
                engine.observe(games[row], setups[0], seats[row], reveal, out[row])

        return observe

    @cached_property
    def observation_mask(self) -> Any:
        engine = self._engine

        @kernel(engine)
        def observation_mask(games: Array, setups: Array, seats: Array, out: Array) -> None:
            for row in range(len(games)):
                fill(out[row], 1)
                engine.mask_hidden(games[row], setups[0], seats[row], out[row])

        return observation_mask

    @cached_property
    def action_mask(self) -> Any:
        engine = self._engine

        @kernel(engine)
        def action_mask(games: Array, setups: Array, out: Array) -> None:
            for row in range(len(games)):
                legal_actions(engine, games[row], setups[0], out[row])

        return action_mask

    @cached_property
    def play(self) -> Any:
        engine = self._engine

        @kernel(engine)
        def play(games: Array, setups: Array, actions: Array, rewards: Array) -> None:
            """Plays each action that is not negative, and adds up the rewards."""
            for row in range(len(games)):
                game = games[row]
                if actions[row] >= 0:
                    advance(engine, game, setups[0], actions[row])
                    if game.scored:
                        pay(engine, game, setups[0], rewards[row])

        return play

    @cached_property
    def step_one(self) -> Any:
        engine = self._engine

        @kernel(engine)
        def step_one(games: Array, setups: Array, action: int, rewards: Array, out: Array) -> Any:
            """Plays an action, unless it is negative. Returns who is asked, and `game.scored`.

            `out` gets that player's observation, observation mask and action mask, end to end.
            """
            game, setup = games[0], setups[0]
            if action >= 0:
                advance(engine, game, setup, action)
                if game.scored:
                    fill(rewards, 0)
                    pay(engine, game, setup, rewards)
            seat, size = int(game.asked), int(setup.observation_size)
            fill(out[:size], 0)
            engine.observe(game, setup, seat, False, out)
            fill(out[size : 2 * size], 1)
            engine.mask_hidden(game, setup, seat, out[size:])
            legal_actions(engine, game, setup, out[2 * size :])
            return seat, game.scored

        return step_one

    @cached_property
    def step(self) -> Any:
        engine = self._engine

        @kernel(engine)
        def step(
            first: int,
            stop: int,
            games: Array,
            setups: Array,
            actions: Array,
            seed: Seed,
            deals_again: bool,
            deals: Array,
            seeds: Array,
            legal: Array,
            action_mask: Array,
            observation: Array,
            player: Array,
            rewards: Array,
            done: Array,
            winners: Array,
            scores: Array,
            ended_by: Array,
        ) -> None:
            setup = setups[0]
            for row in range(first, stop):
                game = games[row]
                prefetch(games, row + 1)
                fill(rewards[row], 0)
                if is_over(game):
                    done[row] = True
                    continue
                advance(engine, game, setup, actions[row])
                if game.scored:
                    pay(engine, game, setup, rewards[row])
                done[row] = is_over(game)
                ended_by[row] = game.ended_by
                if is_over(game):
                    for seat in range(setup.players):
                        winners[row, seat] = includes(game.winners, seat)
                        scores[row, seat] = game.scores[seat]
                    if deals_again:
                        deals[row] += 1
                        seeds[row] = deal_seed(seed, row, deals[row])
                        deal(engine, games, row, setup, seeds[row])
                player[row] = game.asked
                legal_actions(engine, game, setup, legal[row])
                put_all(action_mask[row], 0, legal[row])
                fill(observation[row], 0)
                engine.observe(game, setup, int(game.asked), False, observation[row])

        return step
