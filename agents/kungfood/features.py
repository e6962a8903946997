"""Kung Food's observation as a network's features. An item is a kind of card in hand.

Weights depend on every line of `encode`: a change needs a new format version,
in a module of its own beside this one.
"""

import numpy as np

from agents.network.features import (
    FIRST_SEAT,
    FIXED,
    MOST_ITEMS,
    add_item,
    features_record,
    offer,
    put,
    put_scaled,
    question_asked,
)
from cardtable.compiler import Array, Record, compiled, inlined, record, scratch
from cardtable.core.players import MAX_PLAYERS, NOBODY
from cardtable.core.state import PASS
from cardtable.layout import DIGITS, get_number
from kungfoodenv.deck.cards import MAX_KINDS, Trigger, Type
from kungfoodenv.engine.observation import ROLES, Role
from kungfoodenv.engine.state import FIRST_CARD, Question, Setup

FORMAT_VERSION = 1
FEATURES = features_record(table=83, seat=22, item=36)

# A network knows the cards of one deck.
LEARNT_OPTIONS = ("deck_file",)

SOUNDS = 5  # further attack sounds share their features with these
_QUESTIONS, _TYPES, _NOTHING = len(Question) - 1, len(Type), -1

# A pile of cards, summed up.
SUMMARY = record(
    types=(np.float32, _TYPES),
    attacks=(np.float32, SOUNDS),
    blocks=(np.float32, SOUNDS),  # by the sound that they stop
    damage=np.float32,
)

TALLY = record(
    hand=(np.int64, MAX_KINDS),  # a list of the kinds held
    hand_kinds=np.int64,
    block_kinds=(np.int64, MAX_KINDS),
    blocks=np.int64,
    examples=(np.int64, SOUNDS),  # an attack of each sound
    chances=(np.float32, MAX_KINDS),  # that one card of another hand is of this kind
    ki=(np.int64, MAX_PLAYERS),
    top=np.int64,
    foe=np.int64,  # the other fighter, or else the next player
    foe_cards=np.int64,
    damage=np.int64,
    coming=np.int64,  # with the attack that is still to land
)


@inlined
def has_role(observation: Array, setup: Setup, seat: int, role: int) -> bool:
    return observation[setup.at.roles + seat * ROLES + role] != 0


@inlined
def top_card(observation: Array, setup: Setup) -> int:
    top = _NOTHING
    for kind in range(setup.kinds):
        top = kind if observation[setup.at.last_played + kind] else top
    return top


@compiled
def encode(observation: Array, setup: Setup, mask: Array, features: Record) -> None:
    """Fills features of zeros."""
    tally = scratch(1, TALLY)[0]
    read(observation, setup, tally)
    offer(features, 0, PASS, mask)
    if question_asked(observation, setup) == Question.SAY:  # the right call first
        sounds, right = setup.actions - setup.first_say, setup.sound[tally.top]
        for at in range(min(sounds, FIXED - 1)):
            offer(features, 1 + at, setup.first_say + (right + at) % sounds, mask)
    for legal in (1, 0):  # legal cards first, so that a huge hand loses none that matter
        for kind in tally.hand[: tally.hand_kinds]:
            if mask[FIRST_CARD + kind] == legal and features.item_count < MOST_ITEMS:
                at = add_item(features, 0, FIRST_CARD + kind, mask)
                encode_kind(observation, setup, tally, kind, legal, features.items[at])
    features.seat_count = setup.players
    for seat in range(setup.players):
        encode_seat(observation, setup, tally, seat, features.seats[seat])
        if seat > 0:
            offer(features, FIRST_SEAT + seat, setup.first_target + seat - 1, mask)
    encode_table(observation, setup, tally, features.table)


@compiled
def read(observation: Array, setup: Setup, tally: Record) -> None:
    for kind in range(setup.kinds):
        if observation[setup.at.hands + kind]:
            tally.hand[tally.hand_kinds] = kind
            tally.hand_kinds += 1
        if setup.type[kind] == Type.BLOCK:
            tally.block_kinds[tally.blocks] = kind
            tally.blocks += 1
        elif setup.type[kind] == Type.ATTACK:
            tally.examples[setup.sound[kind] % SOUNDS] = kind
    tally.foe = 1
    foes_role = Role.ATTACKER if has_role(observation, setup, 0, Role.TARGET) else Role.TARGET
    for seat in range(setup.players):
        tally.ki[seat] = get_number(observation, setup.at.ki + seat * DIGITS)
        tally.foe = seat if has_role(observation, setup, seat, foes_role) else tally.foe
    tally.foe_cards = get_number(observation, setup.at.hand_sizes + tally.foe * DIGITS)
    tally.top = top_card(observation, setup)
    tally.coming = tally.damage = get_number(observation, setup.at.damage)
    in_flight = tally.top != _NOTHING and setup.type[tally.top] == Type.ATTACK
    if in_flight and question_asked(observation, setup) != Question.FOLLOW:
        tally.coming += setup.value[tally.top]
    count_chances(observation, setup, tally)


@inlined
def unseen(observation: Array, setup: Setup, kind: int) -> int:
    at = setup.at
    shown = observation[at.table + kind] + observation[at.discards + kind]
    return setup.count[kind] - shown - observation[at.gone + kind] - observation[at.hands + kind]


@inlined
def count_chances(observation: Array, setup: Setup, tally: Record) -> None:
    """F3: an unseen card that was not in the last reshuffle must be in somebody's hand."""
    hidden = reshuffled = old = 0
    for kind in range(setup.kinds):
        count, went_in = unseen(observation, setup, kind), observation[setup.at.reshuffled + kind]
        hidden, reshuffled, old = (
            hidden + count,
            reshuffled + went_in,
            old + max(0, count - went_in),
        )
    held = max(1, hidden - get_number(observation, setup.at.pile_size))
    old *= reshuffled > 0
    share = max(0, held - old) / max(1, hidden - old)
    for kind in range(setup.kinds):
        count = unseen(observation, setup, kind)
        sure = max(0, count - observation[setup.at.reshuffled + kind]) * (old > 0)
        tally.chances[kind] = (sure + share * (count - sure)) / held


@inlined
def summarise(setup: Setup, tally: Record, kind: int, count: float, summary: Record) -> None:
    summary.types[setup.type[kind]] += count
    if setup.type[kind] == Type.ATTACK:
        summary.attacks[setup.sound[kind] % SOUNDS] += count
        summary.damage += count * setup.value[kind]
    elif setup.type[kind] == Type.BLOCK:
        for sound in range(SOUNDS):
            summary.blocks[sound] += count * setup.lists[kind, tally.examples[sound]]


@compiled
def put_summary(row: Array, at: int, summary: Record, factor: float) -> int:
    """Sixteen features."""
    at = put_scaled(row, at, summary.types, factor)
    at = put_scaled(row, at, summary.attacks, 2 * factor)
    at = put_scaled(row, at, summary.blocks, factor)
    return put(row, at, (summary.damage * factor / 5,))


@inlined
def chance_held(chance: float, cards: int) -> float:
    """Roughly that a hand holds one or more, with no call to a maths library."""
    mean = chance * cards
    return 1 - 1 / (1 + mean + mean * mean * (0.5 + mean / 6))


@compiled
def encode_kind(
    observation: Array, setup: Setup, tally: Record, kind: int, legal: int, row: Array
) -> None:
    card_type, value = setup.type[kind], setup.value[kind] * (setup.type[kind] != Type.START)
    put(row, card_type, (1.0,))
    numbers = value / 5, setup.resolve[kind] / 2, setup.opportunity[kind] / 2
    spare = observation[setup.at.hands + kind] - 1
    at = put(row, _TYPES, (*numbers, legal, spare, observation[setup.at.known + kind]))
    before = after = best = 0
    for other in tally.hand[: tally.hand_kinds]:
        copies = observation[setup.at.hands + other] - (other == kind)
        after += copies * setup.lists[kind, other]
        before += copies * setup.lists[other, kind] * (setup.type[other] == Type.ATTACK)
        best = max(best, (copies > 0) * setup.lists[kind, other] * setup.value[other])
    at = put(row, at, (after > 0, after / 2, before / 2, best / 5))
    for sound in range(SOUNDS):
        is_own = card_type == Type.ATTACK and setup.sound[kind] % SOUNDS == sound
        at = put(row, at, (is_own, setup.lists[kind, tally.examples[sound]]))
    if card_type == Type.ATTACK:
        blocked, unanswered = block_chances(observation, setup, tally, kind)
        short = (
            tally.ki[tally.foe]
            - value
            - tally.damage * has_role(observation, setup, 0, Role.ATTACKER)
        )
        put(row, at, (2 * blocked, 2 * unanswered, short <= 0, short - best <= 0))
    elif card_type == Type.BLOCK:
        answers = 0.0
        for other in range(setup.kinds):
            answers += setup.lists[kind, other] * tally.chances[other]
        put(row, at + 4, (2 * chance_held(answers, tally.foe_cards),))
    elif card_type == Type.START:
        put(row, at + 5, (setup.value[kind] / 6,))
    elif card_type == Type.PATH:
        put(row, at + 6 + min(setup.trigger[kind], Trigger.BLOCKED.value), (1.0,))
        put(row, at + 5, (setup.trigger[kind] - Trigger.BLOCKED.value,))


@inlined
def block_chances(
    observation: Array, setup: Setup, tally: Record, kind: int
) -> tuple[float, float]:
    """That the foe can block this attack, and can do so with a block that one cannot answer."""
    blocks = unanswered = 0.0
    for block in tally.block_kinds[: tally.blocks]:
        if setup.lists[block, kind]:
            answers = -1
            for other in tally.hand[: tally.hand_kinds]:
                answers += observation[setup.at.hands + other] * setup.lists[block, other]
            blocks += tally.chances[block]
            unanswered += tally.chances[block] * (answers == 0)
    return chance_held(blocks, tally.foe_cards), chance_held(unanswered, tally.foe_cards)


@compiled
def encode_seat(observation: Array, setup: Setup, tally: Record, seat: int, row: Array) -> None:
    ki, own, most, least, ties = tally.ki[seat], tally.ki[0], NOBODY, tally.ki[seat], 0
    for other in range(setup.players):
        most = max(most, tally.ki[other] if other != seat else NOBODY)
        least = min(least, tally.ki[other])
        ties += other != seat and tally.ki[other] == own
    share = (own == most and seat != 0) / max(ties, 1)  # of the win, if this seat drops
    at = put(row, 0, (ki / 15, min(ki, 12) / 6, (ki - own) / 10, np.sign(ki - own), share))
    at = put(row, at, (ki >= most, max(-8, min(8, ki - most)) / 4, ki == least))
    cards = get_number(observation, setup.at.hand_sizes + seat * DIGITS)
    charges = get_number(observation, setup.at.charges + seat * DIGITS)
    outbid = get_number(observation, setup.at.bids + seat * DIGITS) / 6
    outbid *= question_asked(observation, setup) == Question.BID
    at = put(row, at, (cards / 5, cards >= setup.hand_limit, charges, outbid))
    roles = setup.at.roles + seat * ROLES
    at = put_scaled(row, at, observation[roles + Role.MOVER : roles + Role.INTERRUPTER], 1.0)
    is_target = has_role(observation, setup, seat, Role.TARGET)
    falls = is_target and tally.coming >= ki
    at = put(
        row, at, (seat == 0, seat / setup.players, falls, is_target and ki - tally.coming < own)
    )
    known = scratch(_TYPES, np.int64)
    for kind in range(setup.kinds if setup.players > 2 else 0):
        known[setup.type[kind]] += observation[setup.at.known + seat * setup.kinds + kind]
    put_scaled(row, at, known[: Type.INTERRUPT.value], 1.0)


@compiled
def encode_table(observation: Array, setup: Setup, tally: Record, row: Array) -> None:
    at = put_scaled(row, 0, observation[setup.at.question : setup.at.question + _QUESTIONS], 1.0)
    summaries = scratch(3, SUMMARY)  # the hand, the foe's likely hand, and the table
    resolve = opportunity = starts_left = 0
    for kind in range(setup.kinds):
        summarise(setup, tally, kind, tally.chances[kind], summaries[1])
        starts_left += unseen(observation, setup, kind) * (setup.type[kind] == Type.START)
        played = observation[setup.at.table + kind]
        if played:
            summarise(setup, tally, kind, float(played), summaries[2])
            resolve += played * setup.resolve[kind]
            opportunity += played * setup.opportunity[kind]
    for kind in tally.hand[: tally.hand_kinds]:
        summarise(setup, tally, kind, float(observation[setup.at.hands + kind]), summaries[0])
    at = put_summary(row, at, summaries[0], 0.5)
    at = put_summary(row, at, summaries[1], 0.5 * tally.foe_cards)
    at = put_summary(row, at, summaries[2], 0.5)
    if tally.top != _NOTHING:
        is_attack = setup.type[tally.top] == Type.ATTACK
        put(row, at, (is_attack, is_attack * setup.value[tally.top] / 5))
        for sound in range(SOUNDS):
            put(row, at + 2 + sound, (float(setup.lists[tally.top, tally.examples[sound]]),))
    at = put(
        row, at + 2 + SOUNDS, (tally.damage / 10, tally.coming / 10, resolve / 3, opportunity / 3)
    )
    flags = observation[setup.at.unblockable], observation[setup.at.obliged]
    at = put(row, at, (*flags, setup.players == 2, setup.players / 4, starts_left / 5))
    pile = get_number(observation, setup.at.pile_size)
    turns = get_number(observation, setup.at.turn) / setup.players
    left = get_number(observation, setup.at.turns_left) / setup.players
    at = put(row, at, (pile / 40, min(turns, 10.0) / 5, min(left, 50.0) / 25, max(0.0, 3 - left)))
    put(row, at, (observation[setup.at.passes] / setup.players,))


@compiled
def encode_privileged(full: Array, setup: Setup, row: Array) -> None:
    tally, summary = scratch(1, TALLY)[0], scratch(1, SUMMARY)[0]
    read(full, setup, tally)
    for kind in range(setup.kinds):
        # Path cards that need a bystander are dead with two players.
        live = setup.players > 2 or setup.trigger[kind] not in (
            Trigger.INTERRUPT,
            Trigger.INTERRUPTED,
            Trigger.RESCUED,
        )
        held = full[setup.at.hands + tally.foe * setup.kinds + kind]
        if live and held:
            summarise(setup, tally, kind, float(held), summary)
    put_summary(row, 0, summary, 0.5)
