"""Playing the games of a plan."""

import functools
import time

import numpy as np

import agents
from agents.luck.meter import LuckMeter
from cardtable.compiler import Array
from cardtable.core.state_array import StateArray
from experiments.tournament.chunk import (
    Cause,
    Chunk,
    Forfeit,
    ForfeitError,
    LostWorkerError,
    earliest,
)
from experiments.tournament.hosting.bot_process import BotProcess
from experiments.tournament.hosting.entry import load_compiled
from experiments.tournament.plan import Kind, Plan
from experiments.tournament.playing.policy_player import PolicyPlayer


class Referee:
    """Plays games in batches, but for those with a bot that answers one question at a time."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._compiled: dict[int, agents.Bot] = {}
        self._processes: dict[int, BotProcess] = {}
        self._policies: dict[int, PolicyPlayer] = {}
        for bot, entrant in enumerate(plan.entrants):
            if entrant.kind is not Kind.USER:
                self._compiled[bot] = load_compiled(entrant, plan.rules)
                continue
            process = self._processes[bot] = BotProcess(entrant, plan.rules)
            if entrant.policy:
                self._policies[bot] = PolicyPlayer(entrant.policy, process, plan.move_seconds)
        self._warm_up()

    def close(self) -> None:
        for process in self._processes.values():
            process.close()

    def play(self, deals: range) -> Chunk:
        chunk, games = Chunk.blank(self.plan, deals), self.plan.games_of(deals)
        seatings = self.plan.seating_of(games)
        has_user = np.isin(seatings, list(self._processes)).any(axis=1)
        is_alone = np.isin(seatings, list(self._processes.keys() - self._policies)).any(axis=1)
        if self.plan.adjust_luck:  # which needs the actions
            self._play_journalled(chunk, games[~has_user])
        else:
            self._play_compiled(chunk, games[~has_user])
        self._play_journalled(chunk, games[has_user & ~is_alone])
        for game in games[is_alone].tolist():
            self._play_alone(chunk, game)
        if any(process.looked_outside for process in self._processes.values()):
            chunk.played_by = None
        return chunk

    def measure_luck(self, chunk: Chunk) -> None:
        plan, games = self.plan, self.plan.games_of(chunk.deals)
        self._recover_actions(chunk, games[~np.isin(games, list(chunk.actions))])
        actions, seeds = [chunk.actions[game] for game in games.tolist()], plan.luck_seed(games)
        luck = self._meter.measure(plan.deal_seed(games), plan.seating_of(games), actions, seeds)
        chunk.luck, chunk.luck_by = luck.astype(np.float32), plan.luck_by

    @functools.cached_property
    def _meter(self) -> LuckMeter:
        bots = range(len(self.plan.entrants))
        quick = [self._compiled[bot] if self.plan.is_quick(bot) else None for bot in bots]
        return LuckMeter(self.plan.rules, quick)

    def _recover_actions(self, chunk: Chunk, games: Array) -> None:
        """Plays games among compiled bots again, since they were stored without their actions."""
        again = Chunk.blank(self.plan, chunk.deals)
        is_compiled = np.isin(self.plan.seating_of(games), list(self._compiled)).all(axis=1)
        self._play_journalled(again, games[is_compiled])
        differs = (again.moves != chunk.moves) | (again.scores != chunk.scores).any(axis=1)
        rows = games - chunk.deals.start * len(self.plan.seatings)
        if len(wrong := games[differs[rows] | ~is_compiled]):
            raise ValueError(
                f"game {wrong[0]} does not replay as it was played, so its luck cannot be measured"
            )
        chunk.actions |= again.actions

    def replay(self, game: int) -> list[int]:
        """The actions of a game among compiled bots."""
        deal = game // len(self.plan.seatings)
        chunk = Chunk.blank(self.plan, range(deal, deal + 1))
        self._play_alone(chunk, game)
        return chunk.actions[game]

    def _warm_up(self) -> None:
        """Compiles, or reads the cache, before any decision is timed."""
        states, no_seat = self._deal(0), np.zeros(1, np.uint8)
        for bot in self._compiled.values():
            bot.decide(states, no_seat, np.zeros(1, np.uint64))

    def _deal(self, games: int | Array) -> StateArray:
        return StateArray.dealt(self.plan.rules, self.plan.deal_seed(games))

    def _seat(self, games: Array, states: StateArray) -> dict[int, tuple[Array, Array]]:
        """For each bot that plays in these games: its seats as a bit mask, and its seeds."""
        seatings, seated = self.plan.seating_of(games), {}
        for bot in np.unique(seatings).tolist():
            seats = np.packbits(seatings == bot, axis=1, bitorder="little")[:, 0]
            seated[bot] = seats, (seeds := self.plan.bot_seed(games, bot))
            if bot in self._policies:
                self._policies[bot].begin(states, int(seeds[0]))
        return seated

    def _play_compiled(self, chunk: Chunk, games: Array) -> None:
        if not len(games):
            return
        states, seatings = self._deal(games), self.plan.seating_of(games)
        seated, rewards = self._seat(games, states), np.zeros(seatings.shape, np.float32)
        while len(playing := np.flatnonzero(~states.over)):
            for bot in np.unique(seatings[playing, states.asked[playing]]).tolist():
                started = time.perf_counter()
                moves = self._compiled[bot].play_seats(states, *seated[bot], rewards)
                chunk.seconds[bot] += time.perf_counter() - started
                chunk.decisions[bot] += moves
        self._note_outcomes(chunk, games, states)

    def _play_journalled(self, chunk: Chunk, games: Array) -> None:
        """Games among policies and compiled bots. Each bot makes a move in all that ask it."""
        if not len(games):
            return
        states = self._deal(games)
        seated = self._seat(games, states)
        rewards = np.zeros((len(games), self.plan.rules.num_players), np.float32)
        faults: dict[int, ForfeitError] = {}
        in_play, moves = np.ones(len(games), bool), []
        while (in_play := in_play & ~states.over).any():
            for bot, (seats, seeds) in seated.items():
                actions, failed = self._decide(chunk, bot, states, seats * in_play, seeds)
                faults |= failed
                in_play[list(failed)] = False
                if len(rows := np.flatnonzero(actions >= 0)):
                    moves.append(np.stack([rows, actions[rows]]))
                    states.play(actions, rewards)
        self._note_outcomes(chunk, games, states)
        chunk.actions |= zip(games.tolist(), _by_game(moves, len(games)), strict=True)
        for row, fault in faults.items():
            self._note_forfeit(chunk, int(games[row]), states.select(row), fault)

    def _play_alone(self, chunk: Chunk, game: int, killed_before: bool = False) -> None:
        states = self._deal(game)
        states.keep_histories()  # for a bot that reads
        try:
            self._play_moves(chunk, game, states)
        except LostWorkerError as loss:
            if not killed_before:
                return self._play_alone(chunk, game, killed_before=True)
            # Twice in one game is no accident: the bot has run out of memory, say.
            self._note_forfeit(chunk, game, states, ForfeitError(Cause.CRASH, str(loss)))
        except ForfeitError as forfeit:
            self._note_forfeit(chunk, game, states, forfeit)
        else:
            self._note_outcomes(chunk, np.array([game]), states)

    def _play_moves(self, chunk: Chunk, game: int, states: StateArray) -> None:
        seating, seated = self.plan.seating_of(game).tolist(), self._seat(np.array([game]), states)
        rewards, has_moved = np.zeros((1, len(seating)), np.float32), set[int]()
        asked, ended_by = states.games["asked"], states.games["ended_by"]  # they follow the game
        chunk.actions[game] = []
        while not ended_by.item():
            bot = seating[asked.item()]
            seats, seeds = seated[bot]
            if bot in self._compiled or bot in self._policies:
                (action,), faults = self._decide(chunk, bot, states, seats, seeds)
                if faults:
                    raise faults[0]
            else:
                new_seed = None if bot in has_moved else int(seeds[0])
                action, seconds = self._processes[bot].act(states, new_seed, self.plan.move_seconds)
                chunk.seconds[bot] += seconds
                chunk.decisions[bot] += 1
            has_moved.add(bot)
            chunk.actions[game].append(int(action))
            states.play(np.array([action]), rewards)

    def _decide(
        self, chunk: Chunk, bot: int, states: StateArray, seats: Array, seeds: Array
    ) -> tuple[Array, dict[int, ForfeitError]]:
        if policy := self._policies.get(bot):
            actions, faults, seconds = policy.decide(states, seats, seeds)
        else:
            started = time.perf_counter()
            actions, faults = self._compiled[bot].decide(states, seats, seeds), {}
            seconds = time.perf_counter() - started
        chunk.seconds[bot] += seconds
        chunk.decisions[bot] += np.count_nonzero(actions >= 0)
        return actions, faults

    def _note_outcomes(self, chunk: Chunk, games: Array, states: StateArray) -> None:
        rows = games - chunk.deals.start * len(self.plan.seatings)
        chunk.winners[rows], chunk.scores[rows] = states.winners, states.scores
        chunk.ended_by[rows], chunk.moves[rows] = states.games["ended_by"], states.games["moves"]

    def _note_forfeit(
        self, chunk: Chunk, game: int, states: StateArray, forfeit: ForfeitError
    ) -> None:
        """The seats of all other bots share the win."""
        row = game - chunk.deals.start * len(self.plan.seatings)
        seating, seat = self.plan.seating_of(game), states.asked[0]
        chunk.winners[row], chunk.scores[row] = seating != seating[seat], 0
        chunk.cause[row], chunk.forfeiter[row] = forfeit.cause, seat
        chunk.moves[row] = states.games["moves"][0]
        first = Forfeit(game, int(seat), int(seating[seat]), forfeit.cause, forfeit.traceback)
        chunk.first_forfeits = earliest([*chunk.first_forfeits, first])


def _by_game(moves: list[Array], games: int) -> list[list[int]]:
    """Each game's actions, from pairs of rows and actions in the order in which they were made."""
    rows, actions = np.hstack([np.zeros((2, 0), np.int64), *moves])
    ends = np.bincount(rows, minlength=games).cumsum()
    return [part.tolist() for part in np.split(actions[rows.argsort(kind="stable")], ends[:-1])]
