"""Kuhn poker for cardtable: its options, its view, and its registration as `kuhn-v0`."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cardtable.authoring import (
    MAX_PLAYERS,
    BaseRules,
    BySeat,
    CardEnv,
    Game,
    IntRange,
    Layout,
    Move,
    OneOf,
    SectionSpec,
    is_over,
    members,
    option,
    recent_moves,
    register,
    relative,
    starting_at,
)
from kuhnenv import engine

RANKS = "56789TJQK"
QUESTIONS = ("check or bet", "fold or call")  # by `engine.Question`


@dataclass(frozen=True, init=False)
class Rules(BaseRules):
    """Each player puts a chip in the pot and is dealt one card, from a deck that has one more card
    than there are players. With two, it is a jack, a queen and a king.

    In turn, each player may pass or bet. After a bet, each of the others answers it once: to pass
    is to fold, and to bet is to call. The highest card of those who have not folded takes the pot.
    """

    num_players: int = option(2, IntRange(2, MAX_PLAYERS), "seats at the table")
    max_turns: None = option(None, OneOf(None), "a hand is too short to need a limit")
    reward: str = option("score", OneOf("win", "score"), "pots won, or chips won")
    bet: int = option(1, IntRange(1, 100), "chips in a bet")

    @property
    def cards(self) -> Sequence[str]:
        return tuple(RANKS[-self.num_players - 1 :])

    def card_number(self, card: str) -> int:
        return self.cards.index(card)

    def deals(self) -> Iterator[tuple[Sequence[str], float]]:
        chance = 1 / math.factorial(len(self.cards))
        return ((deck, chance) for deck in itertools.permutations(self.cards))

    @property
    def max_moves(self) -> int:
        return 2 * self.num_players - 1

    def _other_actions(self) -> Sequence[str]:
        return ["bet"]

    def _layout(self) -> Layout:
        players, cards = self.num_players, len(self.cards)
        return Layout(
            [
                SectionSpec("cards", (players, cards), 0, 1, "each seat's card, one-hot, if seen"),
                SectionSpec("bettors", (players,), 0, 1, "the seats that have bet or called"),
                SectionSpec("position", (players,), 0, 1, "the viewer's seat, one-hot"),
            ]
        )

    def _fill(self, setup: engine.Setup) -> None:
        setup.cards = len(self.cards)
        setup.bet = self.bet


@dataclass(frozen=True)
class View:
    """The hand as one seat knows it. Seats count from the viewer, going left."""

    cards: BySeat[str]  # "?" if unseen
    stakes: BySeat[int]  # chips in the pot
    chips_won: BySeat[int]
    question: str
    asked: int | None  # None once the hand is over
    winners: tuple[int, ...]
    recent: tuple[Move, ...]


def view(state: engine.State, rules: Rules, seat: int, reveal: bool) -> View:
    players = rules.num_players
    cards = [
        rules.cards[state.cards[holder]] if reveal or engine.knows(state, seat, holder) else "?"
        for holder in range(players)
    ]
    return View(
        cards=starting_at(seat, cards),
        stakes=starting_at(seat, state.stakes[:players].tolist()),
        chips_won=starting_at(seat, state.scores[:players].tolist()),
        question=QUESTIONS[state.question],
        asked=None if is_over(state) else relative(seat, state.asked, players),
        winners=members(seat, state.winners, players),
        recent=recent_moves(state, seat, players, QUESTIONS, rules.action_names),
    )


class KuhnEnv(CardEnv):
    """Kuhn poker for PettingZoo."""


GAME = register(
    Game(
        name="kuhn",
        title="Kuhn poker",
        version=0,
        rules=Rules,
        env=KuhnEnv,
        engine=engine,
        endings=("", "fold", "showdown"),  # by `engine.Ending`
        view=view,
    )
)

env = GAME.make_env
parallel_env = GAME.make_parallel_env
batch = GAME.make_batch
