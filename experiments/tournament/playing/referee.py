"""Playing the games of a plan."""

import time

import numpy as np

import agents
from cardtable.compiler import Array
from cardtable.core.state_array import StateArray
from experiments.tournament.hosting.bot_process import BotProcess
from experiments.tournament.hosting.entry import load_compiled
from experiments.tournament.hosting.faults import (
    Cause,
    Forfeit,
    ForfeitError,
    LostWorkerError,
    earliest,
)
from experiments.tournament.playing.chunk import Chunk
from experiments.tournament.scheduling.entrant import Kind
from experiments.tournament.scheduling.plan import Plan


class Referee:
    """Plays the games among compiled bots together, and those with a user's bot one by one."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._compiled: dict[int, agents.Bot] = {}
        self._users: dict[int, BotProcess] = {}
        for bot, entrant in enumerate(plan.entrants):
            if entrant.kind is Kind.USER:
                self._users[bot] = BotProcess(entrant, plan.rules)
            else:
                self._compiled[bot] = load_compiled(entrant, plan.rules)
        self._warm_up()

    def close(self) -> None:
        for process in self._users.values():
            process.close()

    def play(self, deals: range) -> Chunk:
        chunk, games = Chunk.blank(self.plan, deals), self.plan.games_of(deals)
        has_user = np.isin(self.plan.seating_of(games), list(self._users)).any(axis=1)
        self._play_together(chunk, np.flatnonzero(~has_user), games[~has_user])
        for row in np.flatnonzero(has_user).tolist():
            self._play_alone(chunk, row, int(games[row]))
        if any(process.looked_outside for process in self._users.values()):
            chunk.played_by = None
        return chunk

    def replay(self, game: int) -> list[int]:
        """The actions of a game among compiled bots."""
        actions: list[int] = []
        self._play_moves(Chunk.blank(self.plan, range(0)), game, self._deal(game), actions)
        return actions

    def _warm_up(self) -> None:
        """Compiles, or reads the cache, before any decision is timed."""
        states, no_seat = self._deal(0), np.zeros(1, np.uint8)
        for bot in self._compiled.values():
            bot.decide(states, no_seat, np.zeros(1, np.uint64))

    def _deal(self, games: int | Array) -> StateArray:
        return StateArray.dealt(self.plan.rules, self.plan.deal_seed(games))

    def _play_together(self, chunk: Chunk, rows: Array, games: Array) -> None:
        states, seatings = self._deal(games), self.plan.seating_of(games)
        rewards = np.zeros(seatings.shape, np.float32)
        seats = {
            bot: np.packbits(seatings == bot, axis=1, bitorder="little")[:, 0]
            for bot in self._compiled
        }
        seeds = {bot: self.plan.bot_seed(games, bot) for bot in self._compiled}
        while (playing := ~states.over).any():
            for bot, player in self._compiled.items():
                started = time.perf_counter()
                moves = player.play_seats(states, seats[bot] * playing, seeds[bot], rewards)
                chunk.seconds[bot] += time.perf_counter() - started
                chunk.decisions[bot] += moves
        _note_outcomes(chunk, rows, states)

    def _play_alone(self, chunk: Chunk, row: int, game: int, killed_before: bool = False) -> None:
        states = self._deal(game)
        actions = chunk.actions[game] = []
        try:
            self._play_moves(chunk, game, states, actions)
        except LostWorkerError as loss:
            if not killed_before:
                return self._play_alone(chunk, row, game, killed_before=True)
            # Twice in one game is no accident: the bot has run out of memory, say.
            self._note_forfeit(chunk, row, game, states, ForfeitError(Cause.CRASH, str(loss)))
        except ForfeitError as forfeit:
            self._note_forfeit(chunk, row, game, states, forfeit)
        else:
            _note_outcomes(chunk, np.array([row]), states)

    def _play_moves(self, chunk: Chunk, game: int, states: StateArray, actions: list[int]) -> None:
        seating = self.plan.seating_of(game).tolist()
        seeds = {bot: self.plan.bot_seed(np.array([game]), bot) for bot in seating}
        rewards, any_seat = np.zeros((1, len(seating)), np.float32), np.full(1, 0xFF, np.uint8)
        has_moved: set[int] = set()
        while not states.over[0]:
            bot = seating[states.asked[0]]
            if bot in self._users:
                new_seed = None if bot in has_moved else int(seeds[bot][0])
                action, seconds = self._users[bot].act(states, new_seed, self.plan.move_seconds)
            else:
                started = time.perf_counter()
                action = int(self._compiled[bot].decide(states, any_seat, seeds[bot])[0])
                seconds = time.perf_counter() - started
            has_moved.add(bot)
            chunk.seconds[bot] += seconds
            chunk.decisions[bot] += 1
            actions.append(action)
            states.play(np.array([action]), rewards)

    def _note_forfeit(
        self, chunk: Chunk, row: int, game: int, states: StateArray, forfeit: ForfeitError
    ) -> None:
        """The seats of all other bots share the win."""
        seating, seat = self.plan.seating_of(game), states.asked[0]
        chunk.winners[row] = seating != seating[seat]
        chunk.cause[row], chunk.forfeiter[row] = forfeit.cause, seat
        chunk.moves[row] = states.games["moves"][0]
        first = Forfeit(game, int(seat), int(seating[seat]), forfeit.cause, forfeit.traceback)
        chunk.first_forfeits = earliest([*chunk.first_forfeits, first])


def _note_outcomes(chunk: Chunk, rows: Array, states: StateArray) -> None:
    chunk.winners[rows], chunk.scores[rows] = states.winners, states.scores
    chunk.ended_by[rows], chunk.moves[rows] = states.games["ended_by"], states.games["moves"]
