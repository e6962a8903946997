"""A record of any game of a tournament."""

import dataclasses
from pathlib import Path

import numpy as np

from cardtable.core.files import PathLike
from cardtable.core.options import IntRange
from cardtable.records import MAX_NAME, GameRecord
from experiments.tournament.chunk import Chunk
from experiments.tournament.folder import JOURNAL, SETTINGS, read_plan
from experiments.tournament.hosting.entry import enter, names_a_module
from experiments.tournament.journal import open_journal
from experiments.tournament.plan import Entrant, Kind, Plan
from experiments.tournament.referee import Referee


def game_record(folder: PathLike, game: int) -> GameRecord:
    """The game with this number in `games.csv`. A forfeited one ends just before the fault.

    The actions of a game with a user's bot are read from the journal, so none of its code is run.
    Any other game is played again.
    """
    folder = Path(folder)
    for needed in (SETTINGS, JOURNAL):
        if not (folder / needed).is_file():
            raise ValueError(f"{folder} is not the folder of a tournament: it has no {needed}")
    plan = read_plan(folder)
    game = IntRange(0, plan.games - 1)("game", game)
    with open_journal(folder / JOURNAL, plan, to_write=False) as journal:
        deal = game // len(plan.seatings)
        chunk = next(journal.chunks(range(deal, deal + 1)), None)
    if chunk is None:
        raise ValueError(f"game {game} of {folder} has not been played yet")
    actions = chunk.actions[game] if game in chunk.actions else _play_again(plan, game)
    record = GameRecord(
        plan.rules,
        int(plan.deal_seed(game)),
        tuple(plan.rules.action_names[action] for action in actions),
        players=tuple(plan.names[bot][-MAX_NAME:] for bot in plan.seating_of(game)),
    )
    if not _agrees(record, chunk, game - chunk.deals.start * len(plan.seatings)):
        raise ValueError(f"game {game} of {folder} does not replay as it was played")
    return record


def _agrees(record: GameRecord, chunk: Chunk, row: int) -> bool:
    try:
        outcome = record.replay().outcome
    except ValueError:
        return False
    if outcome is None:
        return bool(chunk.cause[row])
    stored = (
        chunk.moves[row],
        np.flatnonzero(chunk.winners[row]).tolist(),
        chunk.scores[row].tolist(),
    )
    return (len(record.actions), list(outcome.winners), list(outcome.scores)) == stored


def _play_again(plan: Plan, game: int) -> list[int]:
    stand_in = Entrant("absent", Kind.BUILT_IN, "random")
    entrants = tuple(
        _with_weights(entrant, plan) if bot in plan.seating_of(game) else stand_in
        for bot, entrant in enumerate(plan.entrants)
    )
    return Referee(dataclasses.replace(plan, entrants=entrants)).replay(game)


def _with_weights(entrant: Entrant, plan: Plan) -> Entrant:
    if entrant.kind is Kind.USER or names_a_module(entrant.spec):  # a record runs no user's code
        raise ValueError(f"the journal lacks the actions of {entrant.name}")
    found = enter(entrant.spec, plan.rules)
    if not found.is_known_as(entrant.sha256):
        raise ValueError(f"{entrant.spec} has changed since the tournament was played")
    return found
