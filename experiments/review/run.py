"""Going through a bot's games, decision by decision."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import agents
from cardtable.core.files import PathLike
from cardtable.core.options import IntRange
from cardtable.core.rng import check_seed, fold_in
from cardtable.core.state_array import StateArray
from cardtable.render.menu import Menu
from cardtable.render.screen import as_text
from experiments.play.table import default_bot
from experiments.replay import Excerpt
from experiments.review.judge import Choices, Judge, standard_error
from experiments.review.output import write_review
from experiments.review.results import Decision, Mistake, Review, costs, within_error
from experiments.review.source import Game, Source, read_games
from experiments.terminal import progress_bar

WORST = 10
MAX_WORLDS = 10_000
_SECOND_LOOK = 6  # times the worlds, in which twice `WORST` decisions are measured again
_AT_ONCE = 20_000  # decisions times worlds
_STEPS_TOLD = 8  # before one of the worst decisions


def review(
    source: Source,
    bot: str | None = None,
    games: int = 50,
    *,
    rollout_bot: Any = None,
    worlds: int | None = None,
    seed: int = 0,
    out: PathLike | None = None,
) -> Review:
    """Reviews at most `games` of a bot's games in a tournament's folder, or in records.

    `rollout_bot` plays every seat after a decision; by default it is `heuristic`. The files go to
    `out` or, if the source is a path, to a folder beside its games.
    """
    worlds, seed = IntRange(2, MAX_WORLDS, or_none=True)("worlds", worlds), check_seed(seed)
    bot, played = read_games(source, bot, IntRange(1)("games", games))
    rules = played[0].record.rules
    seats = [_SeatInGame(game, seat, seed) for game in played for seat in game.seats_of(bot)]
    if not any(seat.questions for seat in seats):
        raise ValueError(f"{bot} had no choice to make, so there is nothing to review")
    judge = Judge(agents.load(rollout_bot or default_bot(rules), rules, seed), worlds)
    if folder := _default_folder(source, bot) if out is None else Path(out):
        folder.mkdir(parents=True, exist_ok=True)  # should that fail, let it be before the work

    deals: dict[int, list[list[Decision]]] = defaultdict(list)
    seat_of: dict[Decision, _SeatInGame] = {}
    with progress_bar() as bar:
        for seat in bar.track(seats, description="Reviewing"):
            deals[seat.game.deal].append(decisions := list(seat.decisions(judge)))
            seat_of.update(dict.fromkeys(decisions, seat))
    suspects = sorted(seat_of, key=lambda decision: -decision.loss)[: 2 * WORST]
    mistakes = [seat_of[one].second_look(judge, one) for one in suspects if one.loss > 0]
    total, questions = costs(list(deals.values()), seed)
    result = Review(
        bot=bot,
        rules=rules,
        games=len(played),
        deals=len(deals),
        rollout_bot=judge.bot.name,
        worlds=judge.worlds,
        seed=seed,
        decisions=tuple(sorted(seat_of)),
        total=total,
        questions=questions,
        worst=_surely_worst(mistakes),
        folder=folder,
    )
    if folder:
        write_review(folder, result)
    return result


def _default_folder(source: Source, bot: str) -> Path | None:
    if not isinstance(source, str | os.PathLike):
        return None
    path, name = Path(source), "review-" + re.sub(r"[^\w@.-]+", "-", bot)[-60:].strip("-.")
    return path / name if path.is_dir() else path.with_name(f"{path.stem}-{name}")


def _surely_worst(mistakes: Sequence[Mistake]) -> tuple[Mistake, ...]:
    sure = (mistake for mistake in mistakes if mistake.loss.low > 0)
    return tuple(sorted(sure, key=lambda mistake: -mistake.loss.value)[:WORST])


class _SeatInGame:
    """Every question at which one seat of one game had a choice."""

    def __init__(self, game: Game, seat: int, seed: int) -> None:
        self.game, self._actions = game, game.record.rules.action_names
        self.questions: dict[int, str] = {}  # by move
        states, positions = bytearray(), game.record.positions()
        env = next(positions)
        for move in range(len(game.record.actions)):
            if has_choice := len(env.states.legal_actions(seat)) > 1:
                states += env.states.games.tobytes()
            next(positions)
            if has_choice:
                self.questions[move] = env.states.view(seat).recent[-1].question
        rules, moves = game.record.rules, np.array(list(self.questions), int)
        self._choices = Choices(
            seat,
            StateArray(rules, np.frombuffer(states, rules.game.engine.STATE)),
            np.array([self._actions.index(game.record.actions[move]) for move in moves], int),
            fold_in(fold_in(seed, game.number), moves),
        )

    def decisions(self, judge: Judge) -> Iterator[Decision]:
        moves, size = list(self.questions), _AT_ONCE // judge.worlds
        for first in range(0, len(moves), size):
            choices = self._choices.select(np.arange(first, min(first + size, len(moves))))
            better = judge.pick(choices)
            gains = judge.measure(choices, better, judge.worlds)
            for row, move in enumerate(moves[first : first + size]):
                yield Decision(
                    game=self.game.number,
                    move=move,
                    seat=choices.seat,
                    question=self.questions[move],
                    chosen=self.game.record.actions[move],
                    better=self._actions[better[row]],
                    loss=float(gains[row].mean(dtype=float)),
                    error=float(standard_error(gains[row])),
                    replies=self.game.record.replies.get(move + 1, ()),
                )

    def second_look(self, judge: Judge, decision: Decision) -> Mistake:
        choice = self._choices.select([list(self.questions).index(decision.move)]).fork(2**62)
        chosen, better = map(self._actions.index, (decision.chosen, decision.better))
        (gains,) = judge.measure(choice, np.array([better]), _SECOND_LOOK * judge.worlds)
        loss = within_error(float(gains.mean(dtype=float)), float(standard_error(gains)))

        lately = Excerpt(self.game.record, max(0, decision.move - _STEPS_TOLD), decision.move)
        moments = list(lately.moments(decision.seat))
        scene, news = moments[-1].scene, [told for moment in moments for told in moment.news]
        menu = Menu(scene, choice.positions.legal_actions(decision.seat))
        return Mistake(decision, loss, as_text(scene, news), menu.entry(chosen), menu.entry(better))
