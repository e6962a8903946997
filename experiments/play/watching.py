"""One game among bots."""

from collections.abc import Sequence
from typing import Any

from cardtable.core.game import Rules
from cardtable.core.rng import check_seed
from cardtable.records import GameRecord
from experiments.play.seating import name_of, seat_bots


def watch(rules: Rules, bots: Sequence[Any] | None = None, seed: int | None = None) -> GameRecord:
    """`bots` are what `agents.load` takes: one for all the seats, or one for each."""
    seed = check_seed(seed)
    seated, env = seat_bots(rules, bots, seed), rules.game.env(**rules.options())
    env.reset(seed=seed)
    for bot in seated.values():
        bot.prepare(env.states)
    while env.outcome is None:
        seat = env.seat(env.agent_selection)
        env.step(seated[seat.index].act(seat))
    return env.record([name_of(bot) for bot in seated.values()])
