"""Each kind of bot at a referee's table, where a fault costs only the games that caused it."""

import dataclasses
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import numpy as np

import agents
from agents.policy import Policy, PolicyError
from agents.text_bot import Answer, TextPlayer
from cardtable.compiler import Array
from cardtable.core.rng import fold_in
from cardtable.core.state_array import StateArray
from cardtable.render.recall import recall
from experiments.tournament.chunk import Cause, Chunk, ForfeitError, LostWorkerError
from experiments.tournament.hosting.host import Turn
from experiments.tournament.hosting.process import BotProcess

_PROBES = 8  # games on which a policy that has never answered is tried, before it is given up
ACCIDENTS = (Cause.TIMEOUT, Cause.CRASH)


class Games:
    """Some deals, under way in one seating."""

    def __init__(self, states: StateArray, deals: Array, seating: Array, logged: bool) -> None:
        self.states, self.deals, self.seating = states, deals, seating
        self.asked, self.ended_by, self.moves = (  # views, which follow the games
            states.games[name] for name in ("asked", "ended_by", "moves")
        )
        self.rewards = np.zeros((len(states), len(seating)), np.float32)
        self.log: list[Array] | None = [] if logged else None  # actions, or -1, of each game
        self.in_play = np.ones(len(states), bool)  # not forfeited
        self.faults: dict[int, ForfeitError] = {}  # by row
        self.answers: list[Answer] = []  # of language models, whose games are played one by one

    def play(self, actions: Array) -> None:
        self.states.play(actions, self.rewards)
        if self.log is not None:
            self.log.append(actions)

    def forfeit(self, rows: Any, fault: ForfeitError) -> None:
        self.in_play[rows] = False
        self.faults |= dict.fromkeys(np.ravel(rows).tolist(), fault)

    def asks(self, bot: int) -> bool:
        """Of a single game."""
        return not self.ended_by.item() and self.seating.item(self.asked.item()) == bot

    def next_bot(self) -> int | None:
        """The one for which most games wait, so that batches are large."""
        if len(self.states) == 1:
            is_over = self.faults or self.ended_by.item()
            return None if is_over else int(self.seating.item(self.asked.item()))
        waited_for = self.seating[self.asked[self.in_play & (self.ended_by == 0)]]
        return int(np.bincount(waited_for).argmax()) if len(waited_for) else None

    def actions(self) -> dict[int, bytes]:
        """By deal, if they were logged."""
        if self.log is None:
            return {}
        by_game = np.array(self.log, np.int16).reshape(-1, len(self.deals)).T
        played = (actions[actions >= 0].astype(np.uint8).tobytes() for actions in by_game)
        return dict(zip(self.deals.tolist(), played, strict=True))


# Makes at least one move, or forfeits, in each game that asks one of these seats. Returns seconds.
Player = Callable[[Array], float]


def compiled_player(games: Games, bot: agents.Bot, seeds: Array) -> Player:
    bot.prepare(games.states)

    def play(seats: Array) -> float:
        began = time.perf_counter()
        if games.log is None:
            bot.play_seats(games.states, seats, seeds, games.rewards)
            return time.perf_counter() - began
        actions, seconds = bot.decide(games.states, seats, seeds), time.perf_counter() - began
        games.play(actions)
        return seconds

    return play


def stored_player(games: Games, stored: Chunk) -> Player:
    """Plays what was played then. Where it cannot, the game ends as the stored one did."""
    causes = stored.cause[games.deals - stored.deals.start]
    then = np.full((len(causes), stored.moves.max() + 1), -1)
    for row, deal in enumerate(games.deals.tolist()):
        then[row, : len(stored.actions[deal])] = list(stored.actions[deal])

    def play(seats: Array) -> float:
        rows, asks = np.arange(len(then)), games.states.asks(seats)
        actions = then[rows, np.minimum(games.moves, then.shape[1] - 1)]
        can_play = asks & (actions >= 0) & (games.states.action_masks()[rows, actions] == 1)
        for row in np.flatnonzero(asks & ~can_play):
            games.forfeit(row, ForfeitError(Cause(causes[row] or Cause.ERROR), ""))
        games.play(np.where(can_play, actions, -1))
        return 0.0

    return play


def text_player(
    games: Games, bot: int, player: TextPlayer, wait_for: Callable[[Future[Answer]], Answer]
) -> Player:
    player.prepare(games.states)

    def play(seats: Array) -> float:
        began = time.perf_counter()
        while games.asks(bot):
            answer = wait_for(player.submit(games.states, 0))
            games.answers += [answer] * bool(answer.replies)
            if answer.action is None:
                games.forfeit(0, ForfeitError(Cause.NO_CHOICE, answer.replies[-1]))
                break
            games.play(np.array([answer.action]))
        return time.perf_counter() - began

    return play


class _Hosted:
    def __init__(self, process: BotProcess, number: int, seed: int, limit: float) -> None:
        self._process, self._seed = process, seed
        self._turn, self._has_begun = Turn(number, limit, None), False

    def _ask(self, method: str, *arguments: Any) -> Any:
        turn = self._turn
        if not self._has_begun:
            turn = turn._replace(seed=self._seed, going_on=frozenset(self._process.games))
        self._has_begun = True
        return self._process.call(method, turn, *arguments)


class SeatPlayer(_Hosted):
    """A user's bot with `act`. It is sent what its seat knows."""

    def __init__(self, games: Games, bot: int, *hosting: Any) -> None:
        super().__init__(*hosting)
        self._games, self._bot = games, bot
        games.states.keep_histories()  # for a bot that reads

    def __call__(self, seats: Array) -> float:
        games, states, total = self._games, self._games.states, 0.0
        questions = self._process.games[self._turn.game]
        while games.asks(self._bot):
            seat = games.asked.item()
            questions.append(recall(states, 0, seat))
            question = states.hidden_from(seat), seat, states.legal_actions(seat)
            try:
                action, seconds = self._ask("act", *question, len(questions) - 1)
            except ForfeitError as fault:
                games.forfeit(0, fault)
                break
            games.play(np.array([action]))
            total += seconds
        return total


@dataclasses.dataclass
class Experience:
    """What a referee has learnt of a policy, which saves it from finding that out again."""

    answered: tuple[Array, ...] = ()  # one row to which it once replied
    is_given_up: bool = False
    most: int | None = None  # games a call, once more have proved too many for it


class PolicyPlayer(_Hosted):
    """The games, the checks and the draws are here. The bot's process gets only the arrays."""

    def __init__(
        self, games: Games, policy: Policy, seeds: Array, known: Experience, *hosting: Any
    ) -> None:
        super().__init__(*hosting)
        self._games, self._seeds, self._known = games, seeds, known
        remote = dataclasses.replace(policy, function=self._evaluate, timeout=None)
        self._bot = agents.load(remote, games.states.rules)
        self._bot.prepare(games.states)

    def __call__(self, seats: Array) -> float:
        """A call that fails as a whole is made again in halves, until single games are left."""
        games, most = self._games, self._known.most
        asked = np.flatnonzero(games.states.asks(seats))
        parts = np.array_split(asked, -(-len(asked) // most) or 1) if most else [asked]
        was_late, faults, self._seconds, self._largest = False, len(games.faults), 0.0, 0
        while parts:
            if not len(part := parts.pop()):
                continue
            own = np.zeros_like(seats)
            own[part] = seats[part]
            try:
                games.play(self._bot.decide(games.states, own, self._seeds))
            except PolicyError as error:
                fault, rows = _forfeit(error), error.rows
                was_late |= fault.cause is Cause.TIMEOUT
                parts.append(np.setdiff1d(part, rows))
                if 1 < len(rows) == len(self._inputs[0]) and not self._is_broken(fault):
                    parts += np.array_split(rows, 2)
                else:
                    games.forfeit(rows, fault)
        if was_late and len(games.faults) == faults:  # too slow for so many, and for no one game
            self._known.most = self._largest
        return self._seconds

    def _is_broken(self, fault: ForfeitError) -> bool:
        """Whether it hangs or crashes on anything, which would take hours to learn game by game."""
        known, inputs = self._known, self._inputs
        if fault.cause not in ACCIDENTS:
            return False
        if known.answered:
            return not self._answers(known.answered)
        if not known.is_given_up:
            rows = np.argsort(fold_in(0, np.arange(len(inputs[0]))))[:_PROBES]
            probes = (tuple(array[[row]] for array in inputs) for row in rows)
            known.is_given_up = not any(map(self._answers, probes))
        return known.is_given_up

    def _answers(self, inputs: tuple[Array, ...]) -> bool:
        try:
            self._evaluate(*inputs)
        except ForfeitError as fault:
            return fault.cause not in ACCIDENTS
        return True

    def _evaluate(self, *inputs: Array, killed_before: bool = False) -> Any:
        self._inputs = inputs
        try:
            output, seconds = self._ask("evaluate", inputs)
        except LostWorkerError as loss:
            self._has_begun = False
            if killed_before:
                raise ForfeitError(Cause.CRASH, str(loss)) from None
            return self._evaluate(*inputs, killed_before=True)
        except ForfeitError as fault:
            self._has_begun = fault.cause not in ACCIDENTS  # after which its process may be new
            raise
        self._known.answered = self._known.answered or tuple(array[:1].copy() for array in inputs)
        self._seconds, self._largest = self._seconds + seconds, max(self._largest, len(inputs[0]))
        return output


def _forfeit(error: PolicyError) -> ForfeitError:
    if error.__cause__ is None:
        return ForfeitError(Cause.ILLEGAL_ACTION, str(error))
    if isinstance(error.__cause__, ForfeitError):
        fault = error.__cause__
        if fault.cause is not Cause.ERROR:
            return fault
        return ForfeitError(fault.cause, f"{fault.traceback}\nIt was given {error.given}.")
    raise error.__cause__  # it could not be loaded here, which is no fault of its play
