"""How the heuristic sizes up a table, from what the player who is asked knows."""

import numpy as np

from agents.arithmetic import power
from cardtable.jit import Record, compiled, inlined, record
from kungfoodenv.deck import MAX_KINDS, Trigger, Type
from kungfoodenv.state import GONE, PILE, TABLE, cards_in, size_of, zone_start

TYPES = len(Type)

MIND = record(
    me=np.int64,
    margin=np.int64,  # of Ki, over the best of the others
    hidden=np.int64,  # cards in the pile and in other hands
    unseen=(np.int8, MAX_KINDS),
    held=(np.int16, TYPES),
)


@inlined
def survey(game: Record, setup: Record, mind: Record) -> None:
    """Fills a mind of zeros, but for what `count_unseen` adds."""
    mind.me = game.asked
    mind.margin = game.scores[mind.me] - most_ki(game, setup, mind.me, mind.me)
    for kind in cards_in(game, mind.me):
        mind.held[setup.type[kind]] += 1


@compiled
def count_unseen(game: Record, setup: Record, mind: Record) -> None:
    for kind in range(MAX_KINDS):
        mind.unseen[kind] = setup.count[kind] - game.discarded[kind]
    for zone in (mind.me, TABLE, GONE):
        for kind in cards_in(game, zone):
            mind.unseen[kind] -= 1
    mind.hidden = zone_start(game, TABLE) - size_of(game, mind.me) + size_of(game, PILE)


@inlined
def most_ki(game: Record, setup: Record, one: int, other: int) -> int:
    """Of the players but these two; 0 if there are none."""
    most = 0
    for seat in range(setup.players):
        most = max(most, game.scores[seat] * ((seat != one) & (seat != other)))
    return most


@inlined
def overtakes(game: Record, setup: Record, seat: int, victim: int, damage: int) -> bool:
    """Whether this damage to `victim` gives `seat` a lead that it lacks."""
    ki = game.scores[seat]
    passes_victim = game.scores[victim] - damage < ki <= game.scores[victim]
    return passes_victim and ki > most_ki(game, setup, seat, victim)


@inlined
def chance_of_none(mind: Record, wanted: float, hand_size: int) -> float:
    """That another hand holds none of `wanted` unseen cards."""
    return power(max(0.0, 1.0 - wanted / max(1.0, mind.hidden - 0.5 * hand_size)), hand_size)


@compiled
def worth(game: Record, setup: Record, style: Record, mind: Record, kind: int) -> float:
    """What a card of the player's hand is worth keeping."""
    card_type = setup.type[kind]
    others = mind.held[card_type] - 1
    draws = style.card_draws * (setup.resolve[kind] - setup.opportunity[kind])
    draws -= style.card_gifts * setup.opportunity[kind]
    if card_type == Type.START:
        return style.start * power(style.spare_start, others) + draws
    if card_type == Type.ATTACK:
        links = 0
        for other in cards_in(game, mind.me):
            links += setup.lists[kind, other] + setup.lists[other, kind]
        alone = style.attack + style.attack_value * setup.value[kind] + draws
        return (alone + style.attack_links * links) * power(style.spare_attack, others)
    if card_type == Type.BLOCK:
        twins = 0
        for other in cards_in(game, mind.me):
            twins += other == kind
        return style.block * power(style.spare_block, others + twins - 1)
    if setup.players == 2 and needs_a_bystander(setup, kind):
        return -1.0
    if card_type == Type.INTERRUPT:
        return style.interrupt * power(style.spare_interrupt, others)
    return style.path * setup.value[kind] + style.charge


@inlined
def needs_a_bystander(setup: Record, kind: int) -> bool:
    triggers = (Trigger.INTERRUPT, Trigger.INTERRUPTED, Trigger.RESCUED)
    return setup.type[kind] == Type.INTERRUPT or setup.trigger[kind] in triggers


@compiled
def knockout_share(game: Record, setup: Record, me: int, victim: int) -> float:
    """The player's share of the win if `victim` drops now."""
    tied = 0
    for seat in range(setup.players):
        if seat != victim and game.scores[seat] > game.scores[me]:
            return 0.0
        tied += seat != victim and game.scores[seat] == game.scores[me]
    return 1.0 / max(tied, 1)


@compiled
def knockout_gain(game: Record, setup: Record, style: Record, me: int, victim: int) -> float:
    share = knockout_share(game, setup, me, victim)
    return style.knockout * share if share > 0 else -style.wrong_knockout


@compiled
def stake(game: Record, setup: Record, style: Record, me: int, victim: int) -> float:
    """The player's gain from each point of Ki that `victim` loses."""
    most = least = game.scores[victim]
    for seat in range(setup.players):
        most, least = max(most, game.scores[seat]), min(least, game.scores[seat])
    ki, own = game.scores[victim], game.scores[me]
    gain = style.hurt + style.hurt_better * (ki >= own) + style.hurt_leader * (ki == most)
    is_winning_target = own >= most_ki(game, setup, me, victim)
    gain += (style.hurt_low if is_winning_target else -style.spare_low) * 10 / max(ki, 5)
    gain += style.hurt_second * (own == most and ki == most_ki(game, setup, me, me))
    return gain + style.hurt_weakest * (own == most and ki == least)
