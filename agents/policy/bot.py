"""A `Policy` as a bot. It is called once for all the games that wait for it."""

import contextlib
from typing import Any

import numpy as np

from agents.bot import Bot, draw, every_seat
from agents.deadline import LateError, call_within
from agents.network.fit import misfit, option_values
from agents.policy.policy import Policy
from agents.policy.recurrent import RecurrentStates
from cardtable.compiler import Array
from cardtable.core.game import Rules
from cardtable.core.observer import Observer
from cardtable.core.players import MAX_PLAYERS, MIN_PLAYERS
from cardtable.core.rng import fold_in
from cardtable.core.state_array import StateArray
from cardtable.envs.batch import Batch
from cardtable.envs.seat import Seat
from cardtable.layout import Layout

_ROUNDING = 1e-6  # the share of a row that may lie outside its mask


class PolicyError(ValueError):
    """A policy failed. `rows` are the games at fault, or all that it was called for."""

    def __init__(self, message: str, rows: Any = ()) -> None:
        super().__init__(message)
        self.given = ""  # in words, if the function raised
        self.rows = np.asarray(rows, np.int64)


def check_fit(name: str, policy: Policy, rules: Rules) -> None:
    """Refuses rules that change the meaning of what it reads, as far as it tells what that is."""

    def layout(table: Rules) -> Layout:
        return Observer(table, policy.observation, policy.actions, policy.memory).layout

    def shape(table: Rules) -> Any:
        return table.action_names, [(part.shape, part.columns) for part in layout(table).values()]

    def reshapes(option: str, trained: Rules) -> bool:
        try:
            return bool(shape(rules.replace(**{option: trained.options()[option]})) != shape(rules))
        except ValueError:
            return True

    if trained := policy.rules:
        values = option_values([trained])
        is_reshaped = trained.game is rules.game and shape(trained) != shape(rules)
        causes = [option for option in values if is_reshaped and reshapes(option, trained)]
        if cause := misfit(trained.game.id, values, rules, also=causes):
            remedy = "" if causes else ", or make the Policy with rules=None to try it on these"
            raise ValueError(f"policy {name!r} {cause}: give the rules that it learnt{remedy}")
    wanted = getattr(policy.function, "observation_size", None)
    if not isinstance(wanted, int) or wanted == layout(rules).size:
        return
    cause = "it learnt on another game, other options or other settings"
    for players in range(MIN_PLAYERS, MAX_PLAYERS + 1):
        with contextlib.suppress(ValueError):
            if layout(rules.replace(num_players=players)).size == wanted:
                cause = f"it fits a table of {players}"
    raise ValueError(
        f"policy {name!r} reads {wanted} entries, and {rules.game.id} with {rules.num_players} "
        f"players shows {layout(rules).size}: {cause}"
    )


class PolicyBot(Bot):
    """As in the environments, it is not asked where its mask has one action, unless from memory."""

    def __init__(self, name: str, rules: Rules, seed: int | None, policy: Policy) -> None:
        super().__init__(name, rules, seed)
        self.policy = policy
        self.observer = Observer(rules, policy.observation, policy.actions, policy.memory)
        check_fit(name, policy, rules)
        self._states = RecurrentStates(policy.state_size)

    def prepare(self, states: StateArray) -> None:
        self.observer.prepare(states)

    def act(self, seat: Seat) -> int:
        world = self._world_of(seat)
        return int(self._decide(world, every_seat(1), self._next_seeds(1), world.deal_ids)[0])

    def decide(self, states: StateArray, seats: Array, seeds: Array) -> Array:
        return self._decide(states, seats, seeds, states.deal_ids ^ seeds)

    def play_seats(self, states: StateArray, seats: Array, seeds: Array, rewards: Array) -> int:
        self._check_rules(states.rules)
        self.prepare(states)
        seats, moves = states.check_seat_sets(seats), 0
        while True:
            moves += self.observer.play_seats(states, seats, seeds, rewards)
            actions = self.decide(states, seats, seeds)
            if not (played := actions >= 0).any():
                return moves
            states.play(actions, rewards)
            seats, moves = seats * played, moves + int(played.sum())

    def _batch_seeds(self, batch: Batch) -> Array:
        return fold_in(fold_in(self._seed, 0), batch.seeds)

    def chances(self, states: StateArray) -> Array:
        return self._remembering(states, np.arange(len(states)), states.deal_ids)

    def _batch_chances(self, batch: Batch) -> Array:
        ids = batch.states.deal_ids ^ self._batch_seeds(batch)
        return self._remembering(batch.states, np.arange(len(batch)), ids)

    def evaluate(self, games: StateArray, state: Array | None = None) -> tuple[Array, Array | None]:
        """`chances` and the new state, for a caller that keeps each game's state itself."""
        self.prepare(games)
        return self._evaluate(games, np.arange(len(games)), state)

    def _decide(self, states: StateArray, seats: Array, seeds: Array, ids: Array) -> Array:
        """`ids` tell one game from another."""
        self._check_rules(states.rules)
        rows, actions = np.flatnonzero(states.asks(seats)), np.full(len(states), -1, np.int64)
        if len(rows):
            own_seeds = fold_in(seeds[rows], states.games["moves"][rows])
            actions[rows] = draw(self._remembering(states, rows, ids), own_seeds)
        return actions

    def _remembering(self, states: StateArray, rows: Array, ids: Array) -> Array:
        """The chances in some games, each from the state that this bot has kept for it."""
        self.prepare(states)
        games = states if len(rows) == len(states) else states.select(rows)
        if not self.policy.state_size:
            return self._evaluate(games, rows, None)[0]
        with self._blamed():
            before = self._states.read(games, ids[rows])
        chances, after = self._evaluate(games, rows, before)
        self._states.write(games, ids[rows], before, after)
        return chances

    def _evaluate(self, games: StateArray, rows: Array, state: Array | None) -> tuple[Array, Any]:
        """`rows` are what an error calls the games."""
        masks = self.observer.action_masks(games).view(np.bool_)
        chances, after = masks.astype(np.float64), None if state is None else state.copy()
        open_ = np.flatnonzero(np.count_nonzero(masks, axis=1) > self.observer.remembers)
        if len(open_):
            games = games if len(open_) == len(games) else games.select(open_)
            before = None if after is None else after[open_]
            chances[open_], new = self._ask(games, masks[open_], rows[open_], before)
            if after is not None:
                after[open_] = new
        return chances, after

    def _ask(
        self, games: StateArray, masks: Array, rows: Array, state: Array | None
    ) -> tuple[Array, Any]:
        inputs = self.observer.observations(games, games.asked), masks.copy()
        if state is None:
            return self._checked_chances(self._call(rows, *inputs), masks, rows), None
        output = self._call(rows, *inputs, state)
        if not isinstance(output, tuple | list) or len(output) != 2:
            raise self._fault("must return probabilities and its new state", rows)
        chances = self._checked_chances(output[0], masks, rows)
        return chances, self._checked_array("state", output[1], state.shape, rows)

    def _call(self, rows: Array, *inputs: Array) -> Any:
        try:
            return call_within(self.policy.timeout, self.policy.function, *inputs)
        except LateError:
            late = f"gave no answer in {self.policy.timeout:g} s; to allow more, set its timeout"
            raise self._fault(late, rows) from None
        except (Exception, SystemExit) as error:
            given = f"observation={self.policy.observation!r} of shape {inputs[0].shape}"
            given += f" ({self.rules.game.id}, {self.rules.num_players} players)"
            fault = self._fault(f"raised {type(error).__name__} on {given}: {error!s:.500}", rows)
            fault.given = given
            raise fault from error

    def _checked_array(self, what: str, output: Any, shape: tuple[int, ...], rows: Array) -> Array:
        try:
            array = np.asarray(output.detach().cpu() if hasattr(output, "detach") else output)
        except (TypeError, ValueError, RuntimeError):
            array = np.asarray(None)
        if array.shape != shape or array.dtype.kind not in "biuf":
            found = f"{array.dtype} of shape {array.shape}" if array.ndim else type(output).__name__
            raise self._fault(f"must return {what} of shape {shape}, not {found}", rows)
        if not np.isfinite(array).all():
            bad = ~np.isfinite(array).all(axis=1)
            raise self._fault(f"returned NaN or infinity in its {what}", rows[bad])
        return array

    def _checked_chances(self, output: Any, masks: Array, rows: Array) -> Array:
        weights = self._checked_array("probabilities", output, masks.shape, rows).astype(np.float64)
        if weights.min() < 0:
            negative = "returned a negative probability; logits need a masked softmax"
            raise self._fault(negative, rows[weights.min(axis=1) < 0])
        inside = weights * masks
        totals = inside.sum(axis=1)
        if (strays := weights.sum(axis=1) - totals > _ROUNDING * totals).any():
            action = int((weights - inside)[strays.argmax()].argmax())
            name = f"{self.rules.action_names[action]} ({action})"
            raise self._fault(f"gave weight to {name}, which its mask leaves out", rows[strays])
        if not totals.all():
            raise self._fault("gave no weight to any action", rows[totals == 0])
        return inside / totals[:, None]

    def _fault(self, what: str, rows: Array) -> PolicyError:
        return PolicyError(f"policy {self.name!r} {what}", rows)
