"""`observation="float"`: the hand by kind, and every pile summed by type and sound.

A *summary* of a pile is the sum of a row for each of its cards. The rows come from the deck.
"""

import numpy as np

from cardtable.compiler import Array, Record, compiled, inlined, scratch
from cardtable.core.layout import Layout, SectionSpec, put_floats
from cardtable.core.players import NOBODY, left_of
from kungfoodenv.deck.cards import MAX_KINDS, Trigger, Type
from kungfoodenv.engine.observation import Role, any_gift
from kungfoodenv.engine.state import (
    GONE,
    PILE,
    TABLE,
    Question,
    Setup,
    State,
    cards_in,
    last_played,
    positions,
    size_of,
)

_SEAT = (
    *(role.name.lower() for role in Role),
    *("ki", "low_ki", "ki_lead", "falls", "cards", "full_hand", "charges", "bid"),
    *(f"known_{card_type.name.lower()}" for card_type in Type),
)
_FIGHT = ("damage", "coming", "resolve", "opportunity", "unblockable", "obliged")
_PROGRESS = ("pile_size", "turn", "turns_left", "last_turns", "passes")
_TYPES, _QUESTIONS = len(Type), len(Question)
_VECTOR = 32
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


def arguments(setup: Record) -> tuple[Array, Array]:
    """The rows, padded with zeros to whole vector instructions, and a factor for each entry."""
    columns, divisors = zip(*card_rows(setup).values(), strict=True)
    rows = np.pad(np.stack(columns, axis=1), ((0, 0), (0, -len(columns) % _VECTOR)))
    return rows.astype(np.float32), np.tile(1 / np.array(divisors), 4).astype(np.float32)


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
    state: State, setup: Setup, seat: int, reveal: bool, out: Array, rows: Array, factors: Array
) -> None:
    for places in range(setup.players if reveal else 1):
        for kind in cards_in(state, left_of(setup, seat, places)):
            at = places * setup.kinds + kind
            out[at] = min(1.0, out[at] + 0.5)
    observe_piles(state, setup, seat, rows, factors, out[setup.players * setup.kinds :])
    at = setup.players * setup.kinds + len(factors)
    coming = state.damage + 0  # with the attack that is still to land
    if size_of(state, TABLE) > 0 and state.question != Question.FOLLOW:
        top = last_played(state)
        coming += setup.value[top] * (setup.type[top] == Type.ATTACK)
    at = observe_seats(state, setup, seat, coming, out, at)
    out[at + state.question] = 1
    observe_progress(state, setup, coming, out, at + _QUESTIONS)


@inlined
def add_row(out: Array, at: int, row: Array, copies: int) -> None:
    """Its padding adds 0 to what follows the summary."""
    for column in range(len(row)):
        out[np.uintp(at + column)] += np.float32(copies) * row[column]


@inlined
def observe_piles(
    state: State, setup: Setup, seat: int, rows: Array, factors: Array, out: Array
) -> None:
    width, unseen, hidden = len(factors) // 4, scratch(MAX_KINDS, np.int8), 0
    for kind in range(MAX_KINDS):
        unseen[kind] = setup.count[kind] - state.discarded[kind]
    for zone, at in ((seat + 0, 0), (TABLE + 0, width)):
        for kind in cards_in(state, zone):
            add_row(out, at, rows[kind], 1)
            unseen[kind] -= 1
    if size_of(state, TABLE) > 0:
        add_row(out, 2 * width, rows[last_played(state)], 4)
    for kind in cards_in(state, GONE):
        unseen[kind] -= 1
    for kind in range(setup.kinds):
        add_row(out, 3 * width, rows[kind], unseen[kind])
        hidden += unseen[kind]
    share, one = np.float32(_UNSEEN_SAMPLE / max(hidden, 1)), np.float32(1)
    for at in range(len(factors)):
        total = out[at] * factors[at] * (share if at >= 3 * width else one)
        out[at] = -one if total < -one else one if total > one else total


@inlined
def observe_seats(state: State, setup: Setup, seat: int, coming: int, out: Array, at: int) -> int:
    has_gifts = any_gift(state)
    holders = state.asked, state.mover, state.attacker, state.target, state.interrupter
    for places in range(setup.players):
        other = left_of(setup, seat, places)
        for holder in holders:
            out[at], at = other == holder, at + 1
        ki, cards, best_rival = state.scores[other], size_of(state, other), 0
        for rival in range(setup.players):
            best_rival = max(best_rival, state.scores[rival] * (rival != other))
        falls = other == state.target and coming >= ki
        standing = ki / (2 * setup.starting_ki), ki / 15, (ki - best_rival) / 15, falls
        hand = cards / 15, cards >= setup.hand_limit, state.charges[other] / 2
        bid = state.bids[other] / 20 * (state.question == Question.BID)
        at = put_floats(out, at, (*standing, *hand, bid))
        for card in positions(state, other) if has_gifts else range(0):  # F4, as the raw `known`
            if state.givers[card] == seat or (other == seat and state.givers[card] != NOBODY):
                out[at + setup.type[state.cards[card]]] = 1
        at += _TYPES
    return at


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
