"""`check_game`, which holds any game to the promises that ours keep."""

import contextlib
import copy
import dataclasses
import functools
import io
import pickle
import random
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test, state_test

from cardtable import records
from cardtable.compiler import Array
from cardtable.core.game import GameSpec, Rules
from cardtable.core.observer import Observer
from cardtable.core.options import IntRange, OneOf
from cardtable.core.registry import find
from cardtable.core.rng import check_seed
from cardtable.core.state import PASS
from cardtable.core.state_array import StateArray
from cardtable.core.text import short_repr
from cardtable.envs.aec import CardEnv
from cardtable.envs.batch import Batch
from cardtable.envs.parallel import ParallelCardEnv
from cardtable.envs.seat import Seat

__all__ = ["check_game"]

_POSITIONS = 4  # of a game, at which every seat is examined
_TWIN_STEPS = 60
_SAMPLES = 32  # of a draw that must not always come out the same
_GUARD, _GUARD_ROWS = 85, 64  # the value, and the room, in which a stray write is noticed


def check_game(
    game: GameSpec | str,
    *,
    games: int = 8,
    seed: int = 0,
    max_steps: int = 1_000_000,
    **options: Any,
) -> None:
    """Plays a game at random, and raises an `AssertionError` at the first promise that it breaks.

    It plays `games` games under `options`, and a quarter as many with each other option changed in
    turn to each of its choices or extremes. A game must end within `max_steps`.
    """
    game = find(game) if isinstance(game, str) else game
    if not isinstance(game, GameSpec) or getattr(game.rules, "game", None) is not game:
        raise ValueError(f"game must be a registered Game or its id, not {short_repr(game)}")
    games, max_steps = IntRange(1)("games", games), IntRange(1)("max_steps", max_steps)
    rng = random.Random(check_seed(seed))
    for changes in [{}, *_variations(game.rules(**options), fixed=set(options))]:
        trial = _Trial(game, options | changes, rng, max_steps)
        for _ in range(max(1, games // 4) if changes else games):
            trial.run(_ends, _observations, _settings, _sampled_worlds, _twins, _copies)
        trial.run(_parallel, _batch, _deals)
        if not changes:
            trial.run(_ends, _record, _rendering, _pettingzoo)


def _variations(rules: Rules, fixed: set[str]) -> Iterator[dict[str, Any]]:
    for field in dataclasses.fields(rules):
        admits, values = field.metadata["admits"], list[Any]()
        if isinstance(admits, OneOf):
            values = list(admits.choices)
        elif isinstance(admits, IntRange):
            # The highest turn limit only makes games long.
            highest = [] if admits.high is None or field.name == "max_turns" else [admits.high]
            values = [admits.low, *highest, *[None] * admits.or_none]
        for value in values:
            if field.name not in fixed and value != getattr(rules, field.name):
                try:
                    rules.replace(**{field.name: value})
                except ValueError:  # rules may refuse a mix of options
                    continue
                yield {field.name: value}


class _Trial:
    """One choice of options, and the game under examination, which a failure names."""

    def __init__(
        self, game: GameSpec, options: dict[str, Any], rng: random.Random, max_steps: int
    ) -> None:
        self.game, self.options, self.rng, self.max_steps = game, options, rng, max_steps
        self.rules = game.rules(**options)
        self.seats = range(self.rules.num_players)
        self.seed, self.actions = 0, list[int]()
        self.step: int | None = None  # the actions played, while a check is within that game

    def run(self, *checks: Callable[["_Trial"], None]) -> None:
        for check in checks:
            self.step = None
            try:
                check(self)
            except _BrokenPromiseError as broken:
                raise AssertionError(f"{self.game.id}: {broken}\n{self._where()}") from None
            except Exception as error:
                said = f"{type(error).__name__}: {error}"
                raise AssertionError(f"{self.game.id} raised {said}\n{self._where()}") from error

    def _where(self) -> str:
        where = f"options {self.options}"
        if self.step is None:
            return where
        played = self.actions[: self.step]
        return f"{where}, seed {self.seed}, " + (
            f"after actions {played}" if len(played) <= 100 else f"after {len(played):,} actions"
        )

    def env(self, **settings: Any) -> CardEnv:
        env: CardEnv = self.game.env(**self.options, **settings)
        env.reset(seed=self.seed)
        return env

    def positions(self, env: CardEnv, some: int = _POSITIONS) -> Iterator[CardEnv]:
        """Plays the game again in `env`, and stops at its start, its end and a few steps."""
        last = len(self.actions)
        stops = {0, last, *self.rng.sample(range(last), min(last, some))}
        for self.step in range(last + 1):
            if self.step in stops:
                yield env
            if self.step < last:
                env.step(self.actions[self.step])


class _BrokenPromiseError(Exception):
    pass


def _require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise _BrokenPromiseError(otherwise)


def _ends(trial: _Trial) -> None:
    """Plays a new game for the other checks, trusting nothing that could corrupt memory."""
    rules, rng = trial.rules, trial.rng
    trial.seed, trial.actions, trial.step = rng.getrandbits(32), [], 0
    states = StateArray.dealt(rules, trial.seed)
    state, kernels = states.games[0], trial.game.kernels
    while True:
        _require(int(state["asked"]) in trial.seats, f"it asks seat {state['asked']}")
        if trial.step < 200 or trial.step % 50 == 0 or state["ended_by"]:
            seat, size = np.array([rng.choice(trial.seats)]), rules.layout.size
            _stays_inside("observe", kernels.observe, states, size, seat, rng.random() < 0.5)
            _stays_inside("mask_hidden", kernels.observation_mask, states, size, seat)
            _stays_inside("mark_legal", kernels.action_mask, states, len(rules.action_names))
        if state["ended_by"]:
            break
        _require(trial.step < trial.max_steps, f"it has not ended in {trial.max_steps:,} steps")
        mask = states.action_masks()[0].tolist()
        _require(set(mask) <= {0, 1}, f"mark_legal must write only 0 and 1, and wrote {set(mask)}")
        _require(1 in mask, "the player who is asked has no legal action")
        trial.actions.append(rng.choice([action for action, legal in enumerate(mask) if legal]))
        rewards = np.zeros((1, rules.num_players), np.float32)
        states.play(np.array(trial.actions[-1:]), rewards)
        trial.step += 1
        if state["ended_by"]:
            _require(state["scored"], "the action that ends a game must set state.scored")
            _require(state["winners"] < 1 << rules.num_players, "a winner is no seat of the table")
        if state["scored"] and rules.is_zero_sum:
            is_fair = abs(rewards.sum()) <= 1e-4 * np.abs(rewards).max()  # false for a NaN
            _require(is_fair, f"the rewards {rewards[0].tolist()} do not add up to 0")
    ending = int(state["ended_by"])
    _require(0 < ending < len(trial.game.endings), f"ended_by is {ending}, which endings lacks")
    again = trial.env()
    for action in trial.actions:
        again.step(action)
    _require(_same_state(again.states, states), "the same seed and actions gave another game")


def _stays_inside(name: str, kernel: Any, states: StateArray, size: int, *arguments: Any) -> None:
    room = np.full((2 * _GUARD_ROWS + 1, size), _GUARD, np.int8)
    kernel(states.games, states.rules.setup, *arguments, room[_GUARD_ROWS:])
    room[_GUARD_ROWS] = _GUARD
    _require((room == _GUARD).all(), f"{name} writes outside the {size} entries of its array")


def _observations(trial: _Trial) -> None:
    for env in trial.positions(trial.env()):
        for agent in env.possible_agents:
            seen, full = env.observe(agent), env.full_observation(agent)
            _within_bounds(env.layout, seen["observation"])
            _within_bounds(env.layout, full)
            _require(env.observation_space(agent).contains(seen), "a mask holds more than 0 and 1")
            wrong = _sections(env.layout, seen["observation"] != full * seen["observation_mask"])
            _require(
                not wrong,
                f"in {wrong}, the observation of {agent} is not the full one with 0 wherever "
                "mask_hidden hides an entry",
            )


def _settings(trial: _Trial) -> None:
    """Floats, sensible actions and any other encoding stay within bounds, and change no game."""
    observation, memory = trial.rng.choice([("float", "perfect"), *trial.game.encodings])
    env = trial.env(observation=observation, memory=memory, actions="sensible")
    for _ in trial.positions(env, 8 * _POSITIONS):
        for agent in env.possible_agents:
            _within_bounds(env.layout, env.observe(agent)["observation"])
        _within_bounds(env.layout, env.state())
        sensible = env.observe(env.agent_selection)["action_mask"]
        _require(env.outcome or sensible.any(), "prune leaves no action")
        _require((sensible <= env.states.action_masks()[0]).all(), "prune adds an illegal action")
    for name, section in _learner(trial.rules).layout.items():
        is_small = max(-section.low, section.high) <= 1
        _require(is_small, f"floats go from -1 to 1, and the section {name} admits more")


def _within_bounds(layout: Any, observation: Array) -> None:
    for name, section in layout.items():
        values = section.read(observation)
        _require(
            ((section.low <= values) & (values <= section.high)).all(),
            f"the section {name} goes from {section.low} to {section.high}, "
            f"and holds {short_repr(values.tolist())}",
        )


def _sections(layout: Any, where: Array) -> str:
    return ", ".join(name for name, section in layout.items() if section.read(where).any())


def _sampled_worlds(trial: _Trial) -> None:
    """A seat is shown the same in the true game, and in any world that `redeal` makes for it."""
    for env in trial.positions(trial.env()):
        for seat in trial.seats:
            world = _redealt(env.states, seat, trial.rng.getrandbits(64))
            differs = shown_difference(seat, env.states, world)
            _require(
                not differs,
                f"redeal changes the {differs} of seat {seat}: either that shows a hidden card, "
                "or redeal moves a card that the seat knows",
            )


def _twins(trial: _Trial) -> None:
    """Two deals that a seat cannot tell apart give it the same sampled worlds.

    The twin is dealt with two cards swapped, and not by `redeal`, which this puts to the test.
    """
    rules, rng = trial.rules, trial.rng
    deck = rng.sample(list(rules.cards), len(rules.cards))
    for seat in trial.seats:
        swapped = list(deck)
        if len(deck) > 1:
            one, other = rng.sample(range(len(deck)), 2)
            swapped[one], swapped[other] = deck[other], deck[one]
        seeds = trial.seed, trial.seed + rng.randrange(2)  # later chance is a secret too
        game, twin = map(StateArray.dealt, (rules, rules), seeds, (deck, swapped))
        played: list[int] = []
        while not shown_difference(seat, game, twin):
            decks = f"{short_repr(deck)} and {short_repr(swapped)}"
            where = f"seeds {seeds}, decks {decks}, actions {played}"
            fields = sampled_difference(seat, game, twin)
            _require(
                not fields,
                f"redeal leaks: two games look alike to seat {seat}, yet with one seed their "
                f"sampled worlds differ in state.{fields} ({where})",
            )
            if not played and game.view(seat, reveal=True) != twin.view(seat, reveal=True):
                worlds = Seat(game.copy(), seat).sample_worlds(_SAMPLES, trial.seed).states
                _require(_varies(worlds), f"redeal gives seat {seat} one world for every seed")
            legal = np.flatnonzero(game.action_masks()[0] & twin.action_masks()[0])
            if not len(legal) or len(played) == _TWIN_STEPS // len(trial.seats):
                break
            played.append(int(rng.choice(legal)))
            for states in game, twin:
                states.play(np.array(played[-1:]), np.zeros((1, rules.num_players), np.float32))
            if game.games["scored"][0]:  # a showdown may have come and gone within this step
                break


def shown_difference(seat: int, game: StateArray, twin: StateArray) -> str:
    """The first thing by which a seat can tell two games apart, if there is any."""
    ours, theirs = _shown_to(seat, game), _shown_to(seat, twin)
    return next((name for name in ours if ours[name] != theirs[name]), "")


def sampled_difference(seat: int, game: StateArray, twin: StateArray) -> str:
    """The fields in which the worlds that a seat samples from each, with one seed, differ."""
    return _fields(_redealt(game, seat, 1), _redealt(twin, seat, 1))


def _shown_to(seat: int, states: StateArray) -> dict[str, Any]:
    arrays, learners = states.observe(seat), _learner(states.rules).observe(states, seat)
    arrays["float observation"] = learners["observation"]
    arrays["float observation_mask"] = learners["observation_mask"]
    arrays["sensible actions"] = learners["action_mask"]
    given: dict[str, Any] = {name: array.tobytes() for name, array in arrays.items()}
    return given | {"view": states.view(seat), "player who is asked": states.asked[0]}


@functools.lru_cache(maxsize=1)
def _learner(rules: Rules) -> Observer:
    return Observer(rules, observation="float", actions="sensible")


def _redealt(states: StateArray, seat: int, seed: int) -> StateArray:
    world = states.copy()
    world.redeal(seat, seed)
    return world


def _fields(ours: StateArray, theirs: StateArray) -> str:
    """Those in which two games differ."""
    names = ours.games.dtype.names or ()
    return ", ".join(name for name in names if np.any(ours.games[name] != theirs.games[name]))


def _same_state(ours: StateArray, theirs: StateArray) -> bool:
    return not _fields(ours, theirs)


def _varies(states: StateArray) -> bool:
    """Whether the games differ in more than their random numbers."""
    first = states.select(0).view(0, reveal=True)
    return any(states.select(row).view(0, reveal=True) != first for row in range(1, len(states)))


def _deals(trial: _Trial) -> None:
    """The deal depends on the seed or, if the deck is stacked, on that."""
    rules, cards = trial.rules, list(trial.rules.cards)
    if len(set(cards)) > 1:
        deals = StateArray.dealt(rules, np.arange(_SAMPLES))
        _require(_varies(deals), "every seed deals the same cards: start must reseed and shuffle")
        first = StateArray.dealt(rules, 0, cards)
        decks = (trial.rng.sample(cards, len(cards)) for _ in range(_SAMPLES))
        others = (StateArray.dealt(rules, 0, deck) for deck in decks)
        _require(any(_fields(first, other) for other in others), "stack ignores its deck")


def _parallel(trial: _Trial) -> None:
    parallel = ParallelCardEnv(trial.env())
    observations, _ = parallel.reset(seed=trial.seed)
    env = trial.env()
    for step, action in enumerate(trial.actions[:100]):
        trial.step = step
        for agent in env.agents:
            seen = env.observe(agent)
            seen["action_mask"][PASS] |= agent != env.agent_selection
            for name, array in seen.items():
                agrees = np.array_equal(observations[agent][name], array)
                _require(agrees, f"the Parallel and AEC environments differ in the {name}")
        observations, *_ = parallel.step(dict.fromkeys(env.agents, action))
        env.step(action)


def _batch(trial: _Trial) -> None:
    batch = Batch(trial.rules, 2, trial.seed)
    envs = [trial.env(), trial.env()]
    for env, seed in zip(envs, batch.seeds, strict=True):
        env.reset(seed=int(seed))
    for _ in range(100):
        for row, env in enumerate(envs):
            seen = env.observe(env.agent_selection)
            for name in "observation", "action_mask":
                agrees = np.array_equal(getattr(batch, name)[row], seen[name])
                _require(agrees, f"the batch and the environment differ in the {name}")
        actions = [trial.rng.choice(np.flatnonzero(mask).tolist()) for mask in batch.action_mask]
        batch.step(actions)
        for row, env in enumerate(envs):
            env.step(actions[row])
            agrees = np.allclose(batch.rewards[row], list(env.rewards.values()))
            agrees &= batch.done[row] == (env.outcome is not None)
            _require(agrees, "the batch and the environment differ in their rewards or their end")
            if env.outcome is not None:
                env.reset(seed=int(batch.seeds[row]))


def _copies(trial: _Trial) -> None:
    """A copy or a pickle, made in the middle of a game, goes on as the game does."""
    env, trial.step = trial.env(), trial.rng.randint(0, len(trial.actions))
    for action in trial.actions[: trial.step]:
        env.step(action)
    copies = {"deep copy": copy.deepcopy(env), "pickle": pickle.loads(pickle.dumps(env))}
    to_come = trial.actions[trial.step :][:20]
    for action in to_come:
        env.step(action)
    for name, made in copies.items():
        _require(made.rules == env.rules, f"a {name} of the environment has other rules")
        for action in to_come:
            made.step(action)
        _require(_same_state(made.states, env.states), f"a {name} of it goes on differently")


def _record(trial: _Trial) -> None:
    *_, env = trial.positions(trial.env())
    with tempfile.TemporaryDirectory() as folder:
        env.record().save(Path(folder, "game.json"))
        again = records.load(Path(folder, "game.json")).replay()
    agrees = again.rules == env.rules and _same_state(again.states, env.states)
    _require(agrees, "its record replays as another game")


def _rendering(trial: _Trial) -> None:
    for env in trial.positions(trial.env(render_mode="ansi")):
        view, asked = env.reveal(), int(env.states.asked[0])
        missing = [name for name in ("asked", "winners", "recent") if not hasattr(view, name)]
        _require(not missing, f"its view lacks {', '.join(missing)}")
        for seat in trial.seats:
            wanted = None if env.outcome else (asked - seat) % len(trial.seats)
            told = env.states.view(seat).asked
            _require(told == wanted, f"seat {seat}'s view.asked must be {wanted}, and is {told}")
        _require(env.render(), "it renders as no text")
        player = env.seat(env.agent_selection)
        _require(player.text(), "its seat has no text")
        parsed = sorted(map(player.parse, player.choices()))
        _require(parsed == [*player.legal_actions], "a seat's choices are not its legal actions")
    env.render_mode = "rgb_array"
    _require(env.render().any(), "it renders as a blank picture")


def _pettingzoo(trial: _Trial) -> None:
    # They print, and give advice that does not fit a masked game.
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="pettingzoo.test")
        api_test(trial.env(), num_cycles=100)
        seed_test(trial.env, num_cycles=100)
        parallel_api_test(ParallelCardEnv(trial.env()), num_cycles=100)
        # These two ignore masks.
        lenient = functools.partial(trial.env, illegal_action="first_legal")
        parallel_seed_test(lambda: ParallelCardEnv(lenient()), num_cycles=100)
        state_test(lenient(), ParallelCardEnv(lenient()))
