"""Playing the games of one table.

A table has each deal once. So a batch never holds two sides of the same deal, and a policy that
reads across its rows learns nothing.
"""

import contextlib
import tempfile
import threading
from collections import defaultdict
from concurrent.futures import Future
from pathlib import Path
from typing import NamedTuple

import numpy as np

import agents
from agents.luck.meter import LuckMeter
from agents.registry import split_temperature
from agents.text_bot import Answer, TextPlayer
from cardtable.core.game import Rules
from cardtable.core.state_array import StateArray
from experiments.tournament import players
from experiments.tournament.chunk import (
    Cause,
    Chunk,
    Forfeit,
    ForfeitError,
    LostWorkerError,
    earliest,
)
from experiments.tournament.hosting.host import Loaded
from experiments.tournament.hosting.process import BotHere, BotProcess
from experiments.tournament.plan import Entrant, Kind, Plan
from experiments.tournament.players import Games, Player

WEIGHTS_FILE = "weights.safetensors"
_MOST_PROCESSES = 12  # that are kept; one with torch takes some 300 MB


class Task(NamedTuple):
    table: Plan  # one of a plan's `tables`
    deals: range
    stored: Chunk | None = None  # holds these deals, and lacks only its luck, unless it has a:
    suspect: int | None = None  # bot that is to play again, while the others repeat their moves


class Referee:
    """Keeps the bots that it has loaded. Games with a language model may use it from threads."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self._lock = rules, threading.RLock()
        self._compiled: dict[str, agents.Bot] = {}  # each of these by the entrant's token
        self._processes: dict[str, BotProcess] = {}  # the latest to be used comes last
        self._experience = defaultdict[str, players.Experience](players.Experience)
        self._calls: set[Future[Answer]] | None = set()  # to language models; None once dropped

    def close(self) -> None:
        for process in list(self._processes.values()):
            process.close()

    def drop_calls(self) -> None:
        """Ends each game with a language model at its next call, or at the one under way."""
        with self._lock:
            calls, self._calls = self._calls or (), None
        for call in list(calls):
            call.cancel()

    def try_out(self, entrant: Entrant, as_policy: bool = True) -> Loaded:
        """Loads a user's bot, which then stays for its games."""
        process = self._process(entrant)
        try:
            loaded = process.start(one_thread=as_policy)
        except BaseException:
            self.dismiss(entrant)
            raise
        if as_policy and not loaded.policy:  # it starts again, with all threads
            process.close()
        return loaded

    def dismiss(self, entrant: Entrant) -> None:
        self._processes.pop(entrant.token).close()

    def compile(self, entrant: Entrant) -> agents.Bot:
        """A network is made from the weights that it entered with, whatever its file holds now."""
        with self._lock:
            if entrant.token not in self._compiled:
                bot = self._compiled[entrant.token] = _load_compiled(entrant, self.rules)
                # Compiles, or reads the cache, before any decision is timed.
                no_seat, seeds = np.zeros(1, np.uint8), np.zeros(1, np.uint64)
                bot.decide(StateArray.dealt(self.rules, seeds), no_seat, seeds)
            return self._compiled[entrant.token]

    def do(self, task: Task) -> Chunk:
        table, is_played = task.table, task.stored is not None and task.suspect is None
        keep_actions = table.adjust_luck or not table.can_be_replayed
        chunk = task.stored if task.stored and is_played else self._play(task, keep_actions)
        if table.adjust_luck and task.suspect is None:
            deals, bots = np.array(task.deals), list(enumerate(table.entrants))
            quick = [
                self.compile(entrant) if table.is_quick(bot) else None for bot, entrant in bots
            ]
            chunk.actions = self.actions(table, chunk, task.deals)
            luck = LuckMeter(self.rules, quick).measure(
                table.deal_seed(deals),
                table.seating_of(deals),
                [chunk.actions[deal] for deal in task.deals],
                table.luck_seed(deals),
            )
            chunk.luck, chunk.luck_by = luck.astype(np.float32), table.luck_by
        return chunk

    def actions(self, table: Plan, stored: Chunk, deals: range) -> dict[int, bytes]:
        """Of some stored games. Those among compiled bots lack them, and are played again."""
        if all(deal in stored.actions for deal in deals):
            return stored.actions
        if table.can_be_replayed:
            again = self._play(Task(table, deals), keep_actions=True)
            rows = np.array(deals) - stored.deals.start
            if (again.moves == stored.moves[rows]).all() and (
                again.scores == stored.scores[rows]
            ).all():
                return again.actions
        raise ValueError(
            f"a game of {', '.join(table.names)} from deal {deals.start} on "
            "does not replay as it was played"
        )

    def _play(self, task: Task, keep_actions: bool) -> Chunk:
        table, deals = task.table, np.array(task.deals)
        chunk = Chunk.blank(table, task.deals)
        for some in deals[:, None] if table.one_by_one else [deals]:
            for was_killed in False, True:
                states = StateArray.dealt(self.rules, table.deal_seed(some))
                games = Games(states, some, table.seatings[0], keep_actions)
                try:
                    self._play_out(task, games, chunk)
                    break
                except LostWorkerError as loss:
                    if was_killed:  # twice is no accident: the bot has run out of memory, say
                        games.forfeit(0, ForfeitError(Cause.CRASH, str(loss)))
            _note(games, chunk)
        return chunk

    def _play_out(self, task: Task, games: Games, chunk: Chunk) -> None:
        bots = range(len(task.table.entrants))
        seats = [np.packbits(games.seating == bot, bitorder="little") for bot in bots]
        with contextlib.ExitStack() as seated:
            playing, before = [self._seat(task, games, bot, seated) for bot in bots], 0
            while (bot := games.next_bot()) is not None:
                chunk.seconds[bot] += playing[bot](seats[bot] * games.in_play)
                chunk.decisions[bot] += (now := games.moves.sum()) - before
                before = now

    def _seat(self, task: Task, games: Games, bot: int, seated: contextlib.ExitStack) -> Player:
        table, entrant = task.table, task.table.entrants[bot]
        if task.stored and task.suspect != bot:
            return players.stored_player(games, task.stored)
        if entrant.kind is Kind.TEXT:
            model = TextPlayer(self.rules, 0, entrant.here)
            return players.text_player(games, bot, model, self._wait_for)
        seeds = table.bot_seed(games.deals, bot)
        if entrant.kind is not Kind.USER:
            return players.compiled_player(games, self.compile(entrant), seeds)
        with self._lock:
            process = self._process(entrant)
            number = seated.enter_context(process.game())
        hosting = process, number, int(seeds[0]), table.move_seconds
        if entrant.policy:
            known = self._experience[entrant.token]
            return players.PolicyPlayer(games, entrant.policy, seeds, known, *hosting)
        return players.SeatPlayer(games, bot, *hosting)

    def _process(self, entrant: Entrant) -> BotProcess:
        process = self._processes.pop(entrant.token, None)
        if process is None and entrant.here is not None:
            (process := BotHere(entrant, self.rules)).start(one_thread=False)
        process = self._processes[entrant.token] = process or BotProcess(entrant, self.rules)
        process.entrant = entrant
        for earlier in list(self._processes.values())[:-_MOST_PROCESSES]:
            if not earlier.games:
                earlier.close()
        return process

    def _wait_for(self, call: Future[Answer]) -> Answer:
        with self._lock:
            if (calls := self._calls) is None:
                call.cancel()
            else:
                calls.add(call)
                call.add_done_callback(calls.discard)
        return call.result()


def _load_compiled(entrant: Entrant, rules: Rules) -> agents.Bot:
    if entrant.kind is Kind.BUILT_IN:
        return agents.load(entrant.spec, rules)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        (weights := Path(folder, WEIGHTS_FILE)).write_bytes(entrant.files[WEIGHTS_FILE])
        _, temperature = split_temperature(entrant.spec)
        return agents.load(f"{weights}@{temperature}" if temperature else weights, rules)


def _note(games: Games, chunk: Chunk) -> None:
    states, rows, seating = games.states, games.deals - chunk.deals.start, games.seating
    chunk.winners[rows], chunk.scores[rows] = states.winners, states.scores
    chunk.ended_by[rows], chunk.moves[rows] = states.games["ended_by"], states.games["moves"]
    chunk.actions |= games.actions()
    for answer in games.answers:
        chunk.answers.setdefault(int(games.deals[0]), []).append(answer._asdict())
        chunk.unusable[seating[answer.seat]] += answer.misses
    for game, fault in games.faults.items():  # the seats of all other bots share the win
        row, seat = rows[game], int(states.games["asked"][game])
        chunk.winners[row], chunk.scores[row] = seating != seating[seat], 0
        chunk.cause[row], chunk.forfeiter[row] = fault.cause, seat
        deal, bot = int(games.deals[game]), int(seating[seat])
        chunk.first_forfeits.append(Forfeit(deal, seat, bot, fault.cause, fault.traceback))
    chunk.first_forfeits = earliest(chunk.first_forfeits)
