"""`observation="float"`: the hand by kind, and every pile summed by type and sound.

A *summary* of a pile is the sum of a row for each of its cards. The rows come from the deck.
"""

import numpy as np

from cardtable.compiler import Array, Record, compiled, inlined
from cardtable.compiler.vectors import LANES, Vector, cast, load, lowest_bit, store, where
from cardtable.core.players import left_of, places_from
from cardtable.layout import Layout, SectionSpec, put_floats
from kungfoodenv.deck.cards import Trigger, Type
from kungfoodenv.engine.observation import ROLES, Role, any_gift, gifts_from, holder_of
from kungfoodenv.engine.state import (
    DISCARDS,
    GONE,
    PILE,
    TABLE,
    Question,
    Setup,
    State,
    cards_in,
    last_played,
    size_of,
    zone_start,
)

_SEAT = (
    *(role.name.lower() for role in Role),
    *("ki", "low_ki", "ki_lead", "falls", "cards", "full_hand", "charges", "bid"),
    *(f"known_{card_type.name.lower()}" for card_type in Type),
)
_FIGHT = ("damage", "coming", "resolve", "opportunity", "unblockable", "obliged")
_PROGRESS = ("pile_size", "turn", "turns_left", "last_turns", "passes")
_SEAT_WIDTH, _TYPES, _QUESTIONS = len(_SEAT), len(Type), len(Question)
_UNSEEN_SAMPLE = 12  # `unseen` is what a hand of this many of them holds on average


def card_rows(setup: Record) -> dict[str, tuple[Array, float]]:
    """By column of a summary: what a card of each kind adds, and what the sum is divided by.

    Sounds are numbered as `say:`. Whole numbers add up exactly, so the order of a hand cannot show.
    """
    kinds = slice(int(setup.kinds))
    types, sounds, values = setup.type[kinds], setup.sound[kinds], setup.value[kinds]
    is_attack, is_block = types == Type.ATTACK, types == Type.BLOCK
    rows = {card_type.name.lower(): (types == card_type, 6.0) for card_type in Type}
    for sound in range(sounds.max() + 1):
        lists = setup.lists[kinds, np.argmax(sounds == sound)]
        rows[f"attack_{sound}"] = sounds == sound, 3
        rows[f"leads_to_{sound}"] = is_attack * lists, 4
        rows[f"blocks_{sound}"] = is_block * lists, 4
    rows |= {f"path_{each.name.lower()}": (setup.trigger[kinds] == each, 1) for each in Trigger}
    hardest = np.abs(values[is_attack]).max(initial=1)
    return rows | {"damage": (is_attack * values, 5.0 * hardest)}


def arguments(setup: Record) -> tuple[Array, Array, int]:
    """The rows, with a last one for the whole deck; a factor for each column; and their number.

    Zeros pad them to whole vectors.
    """
    columns, divisors = zip(*card_rows(setup).values(), strict=True)
    padding = 0, -len(columns) % LANES
    rows = np.pad(np.stack(columns, axis=1), ((0, 0), padding)).astype(np.int16)
    deck = setup.count[: len(rows)].astype(np.int16) @ rows
    factors = np.pad(1 / np.array(divisors), padding).astype(np.float32)
    return np.vstack([rows, deck]), factors, len(columns)


def sections(setup: Record) -> list[SectionSpec]:
    players, kinds, columns = int(setup.players), int(setup.kinds), tuple(card_rows(setup))

    def summary(name: str, meaning: str) -> SectionSpec:
        return SectionSpec(name, (len(columns),), -1, 1, meaning, columns)

    return [
        SectionSpec(
            "hands", (players, kinds), 0, 1, "copies of each kind, of 2; others' are masked"
        ),
        summary("hand", "the observer's hand"),
        summary("table", "the cards of this fight"),
        summary("last_played", "the top card of the table, at four times its weight"),
        summary("unseen", f"what {_UNSEEN_SAMPLE} of the unseen cards hold on average"),
        SectionSpec("seats", (players, len(_SEAT)), -1, 1, "each seat's part and standing", _SEAT),
        SectionSpec("question", (_QUESTIONS,), 0, 1, "what is asked, one-hot", Question),
        SectionSpec("fight", (len(_FIGHT),), -1, 1, "this fight so far", _FIGHT),
        SectionSpec("progress", (len(_PROGRESS),), 0, 1, "how far the game has come", _PROGRESS),
    ]


@compiled
def observe(
    state: State,
    setup: Setup,
    seat: int,
    reveal: bool,
    out: Array,
    rows: Array,
    factors: Array,
    width: int,
) -> None:
    for places in range(setup.players if reveal else 1):
        for kind in cards_in(state, left_of(setup, seat, places)):
            at = places * setup.kinds + kind
            out[at] = min(1.0, out[at] + 0.5)
    observe_piles(state, setup, seat, rows, factors, width, out[setup.players * setup.kinds :])
    at = setup.players * setup.kinds + 4 * width
    coming = state.damage + 0  # with the attack that is still to land
    if size_of(state, TABLE) > 0 and state.question != Question.FOLLOW:
        top = last_played(state)
        coming += setup.value[top] * (setup.type[top] == Type.ATTACK)
    at = observe_seats(state, setup, seat, coming, out, at)
    out[at + state.question] = 1
    observe_progress(state, setup, coming, out, at + _QUESTIONS)


@inlined
def observe_piles(
    state: State, setup: Setup, seat: int, rows: Array, factors: Array, width: int, out: Array
) -> None:
    """The last columns go first, since their padding spills over what follows them."""
    hidden = zone_start(state, TABLE) - size_of(state, seat) + size_of(state, PILE)
    share = np.float32(_UNSEEN_SAMPLE / max(hidden, 1))
    for first in range(len(factors) - LANES, -1, -LANES):
        hand = summed(cards_in(state, seat), rows, first)
        table = summed(cards_in(state, TABLE), rows, first)
        top = load(rows[last_played(state)], first, LANES) * (4 * (size_of(state, TABLE) > 0))
        out_of_play = state.cards[zone_start(state, DISCARDS) : zone_start(state, GONE + 1)]
        rest = load(rows[-1], first, LANES) - hand - table - summed(out_of_play, rows, first)
        scale = load(factors, first, LANES)
        put_summary(out, first, scale * cast(hand, np.float32))
        put_summary(out, width + first, scale * cast(table, np.float32))
        put_summary(out, 2 * width + first, scale * cast(top, np.float32))
        put_summary(out, 3 * width + first, scale * cast(rest, np.float32) * share)


@inlined
def summed(cards: Array, rows: Array, first: int) -> Vector:
    total = load(rows[0], first, LANES) * 0
    for kind in cards:
        total = total + load(rows[kind], first, LANES)
    return total


@inlined
def put_summary(out: Array, at: int, sums: Vector) -> None:
    at_most_one = where(sums > 1, 1, sums)
    store(out, at, where(at_most_one < -1, -1, at_most_one))


@inlined
def observe_seats(state: State, setup: Setup, seat: int, coming: int, out: Array, at: int) -> int:
    if any_gift(state):
        observe_gifts(state, setup, seat, out, at + _SEAT_WIDTH - _TYPES)
    best = second = 0
    for other in range(setup.players):
        best, second = max(best, state.scores[other]), max(second, min(best, state.scores[other]))
    holders = state.asked, state.mover, state.attacker, state.target, state.interrupter
    for places in range(setup.players):
        other = left_of(setup, seat, places)
        for role in range(ROLES):
            out[np.uintp(at)], at = other == holders[role], at + 1
        ki, cards = state.scores[other], size_of(state, other)
        best_rival, falls = second if ki == best else best, (other == state.target) & (coming >= ki)
        standing = ki / (2 * setup.starting_ki), ki / 15, (ki - best_rival) / 15, falls
        hand = cards / 15, cards >= setup.hand_limit, state.charges[other] / 2
        bid = state.bids[other] / 20 * (state.question == Question.BID)
        at = put_floats(out, at, (*standing, *hand, bid)) + _TYPES
    return at


@inlined
def observe_gifts(state: State, setup: Setup, seat: int, out: Array, at: int) -> None:
    """F4, as the raw `known`."""
    for first in range(0, zone_start(state, TABLE), LANES):
        gifts = gifts_from(state, first)
        while gifts:
            card, gifts = first + lowest_bit(gifts), gifts & gifts - 1
            places = places_from(setup, seat, holder_of(state, card))
            if places == 0 or state.givers[card] == seat:
                out[at + places * _SEAT_WIDTH + setup.type[state.cards[card]]] = 1


@inlined
def observe_progress(state: State, setup: Setup, coming: int, out: Array, at: int) -> None:
    resolve = opportunity = 0
    for kind in cards_in(state, TABLE):
        resolve, opportunity = resolve + setup.resolve[kind], opportunity + setup.opportunity[kind]
    fight = state.damage / 20, coming / 20, resolve / 6, opportunity / 6
    at = put_floats(out, at, (*fight, state.unblockable, state.obliged))
    left = setup.max_turns - state.turn
    turns = (
        state.turn / setup.players / 20,
        left / setup.max_turns,
        max(0, 3 - left // setup.players) / 3,
    )
    put_floats(out, at, (size_of(state, PILE) / setup.cards, *turns, state.passes / setup.players))


def hide(layout: Layout, observations: Array, masks: Array) -> None:
    layout["hands"].read(masks)[:, 1:] = 0
