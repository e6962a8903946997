"""Planning a chain of attacks.

An attack that is not blocked teaches nothing but that, so the best plan is one path through the
hand. A path is worth what it ends with, less its cards, and with the chance of a block at each.
"""

import numpy as np

from agents.kungfood.evaluation import (
    chance_of_none,
    count_unseen,
    knockout_gain,
    most_ki,
    stake,
    worth,
)
from cardtable.compiler import Record, compiled, inlined, record, scratch
from cardtable.compiler.vectors import LANES, bits_of, lowest_bit, sum_of, vector, where
from kungfoodenv.deck.cards import Type
from kungfoodenv.engine.state import TABLE, Setup, State, cards_in, size_of, zone_start

NO_GAIN = -1e9
# Only unusual decks and hands pass these; the plan then leaves the rest out.
MAX_ATTACKS = 16
MAX_BLOCKS = 16

MAX_LINKS = 6  # tried for each first card
LEAST_REACH = 0.3  # a path less likely than this is not followed further
_DEPTHS = MAX_LINKS + 1

PLAN = record(
    attacks=np.int64,
    kinds=(np.int64, MAX_ATTACKS),
    costs=(np.float64, MAX_ATTACKS),
    followers=(np.int64, MAX_ATTACKS),  # sets of attacks, as bit masks
    blocks=np.int64,
    block_kinds=(np.int64, MAX_BLOCKS),
    stops=(np.int64, MAX_BLOCKS),  # the attacks that it stops, and that answer it
    absent=(np.float64, MAX_BLOCKS),  # the chance that the target holds none
    interrupts=np.int64,  # unseen
    alone=np.float64,  # the chance that no bystander holds an interrupt
    stake=np.float64,
    knockout=np.float64,
    target_ki=np.int64,
    for_the_lead=np.int64,  # the damage that takes the lead; that of a knockout if none does
    charges=np.int64,
    room=np.int64,  # in the hand, before the chain
)

# A point on a path.
LINK = record(
    left=np.int64,  # attacks still in hand
    to_try=np.int64,
    ruled_out=np.int64,  # blocks that the target would have played by now
    damage=np.int64,
    resolve=np.int64,
    opportunity=np.int64,
    spent=np.float64,  # the cost of the attacks played
    reach=np.float64,  # the chance of getting here
    gain=np.float64,  # from the ways in which the path was left before here
)


@compiled
def lay_out(state: State, setup: Setup, params: Record, belief: Record, plan: Record) -> None:
    """Notes how the hand's attacks follow each other, in a plan of zeros."""
    count_unseen(state, setup, belief)
    for kind in cards_in(state, belief.me):
        if setup.type[kind] == Type.ATTACK and plan.attacks < MAX_ATTACKS:
            plan.kinds[plan.attacks] = kind
            plan.costs[plan.attacks] = params.spent * worth(state, setup, params, belief, kind)
            plan.attacks += 1
    for at in range(plan.attacks):
        plan.followers[at] = listed_by(setup, plan, plan.kinds[at])
    for first in range(0, setup.kinds, LANES):
        types, unseen = vector(setup.type, first, LANES), vector(belief.unseen, first, LANES)
        plan.interrupts += sum_of(where(types == Type.INTERRUPT, unseen, 0))
        blocks = bits_of((types == Type.BLOCK) & (unseen != 0))
        while blocks and plan.blocks < MAX_BLOCKS:
            kind, blocks = first + lowest_bit(blocks), blocks & blocks - 1
            plan.block_kinds[plan.blocks] = kind
            plan.stops[plan.blocks] = listed_by(setup, plan, kind)
            plan.blocks += 1
    plan.charges = state.charges[belief.me]
    plan.room = setup.hand_limit - size_of(state, belief.me)


@inlined
def listed_by(setup: Setup, plan: Record, kind: int) -> int:
    listed = 0
    for at in range(plan.attacks):
        listed |= setup.lists[kind, plan.kinds[at]] << at
    return listed


@compiled
def aim(
    state: State, setup: Setup, params: Record, belief: Record, plan: Record, target: int
) -> None:
    plan.stake = stake(state, setup, params, belief, target)
    plan.knockout = knockout_gain(state, setup, params, belief, target)
    plan.target_ki = plan.for_the_lead = state.scores[target]
    if belief.margin <= 0 and state.scores[belief.me] > most_ki(state, setup, belief.me, target):
        plan.for_the_lead = 1 - belief.margin
    bystanders_cards = zone_start(state, TABLE) - size_of(state, belief.me) - size_of(state, target)
    plan.alone = chance_of_none(belief, params.interrupts_held * plan.interrupts, bystanders_cards)
    for block in range(plan.blocks):
        wanted = params.blocks_held * belief.unseen[plan.block_kinds[block]]
        plan.absent[block] = chance_of_none(belief, wanted, size_of(state, target))


@compiled
def read_table(state: State, setup: Setup, plan: Record, root: Record) -> None:
    """Starts a path from the fight as it stands."""
    is_attacker = state.attacker == state.asked
    root.damage = state.damage if is_attacker else 0
    for kind in cards_in(state, TABLE):
        root.resolve += setup.resolve[kind]
        root.opportunity += setup.opportunity[kind]
        if setup.type[kind] == Type.ATTACK and is_attacker:
            for block in range(plan.blocks):
                root.ruled_out |= setup.lists[plan.block_kinds[block], kind] << block
        elif setup.type[kind] == Type.BLOCK:
            root.ruled_out = 0


@inlined
def winning_gain(plan: Record) -> float:
    return plan.knockout + max(0.0, plan.stake * plan.target_ki)


@inlined
def ending_gain(params: Record, plan: Record, link: Record, played: int) -> float:
    """F11: the gain from resolving the fight here."""
    if link.damage >= plan.target_ki:  # cards are no loss once the game is over
        return link.spent + (winning_gain(plan) if plan.knockout > 0 else plan.knockout)
    draws = max(0, min(link.resolve, plan.room + played + 1))
    gain = plan.stake * link.damage + params.own_draw * draws
    gain += params.lead * (link.damage >= plan.for_the_lead)
    return gain - params.their_draw * max(0, link.opportunity)


@inlined
def extend(
    setup: Setup, params: Record, plan: Record, link: Record, at: int, depth: int, then: Record
) -> None:
    """Sets `then` to the point after attack `at`."""
    then.left = link.left & ~(1 << at)
    then.ruled_out = link.ruled_out
    through, unanswered = 1.0, 0.0
    for block in range(plan.blocks if depth >= plan.charges else 0):
        if plan.stops[block] >> at & 1:
            held = 1.0 - plan.absent[block]
            held *= params.unblocked_doubt if link.ruled_out >> block & 1 else 1.0
            unanswered += through * held * (plan.stops[block] & then.left == 0)
            through *= 1.0 - held
            then.ruled_out |= 1 << block
    answered = 1.0 - through - unanswered
    blocked = answered * (ending_gain(params, plan, link, depth) + params.answered)
    blocked += (1.0 - through) * params.drawn_block - unanswered * params.countered
    kind = plan.kinds[at]
    then.damage = link.damage + setup.value[kind]
    stopped = params.knockout_stopped if then.damage >= plan.target_ki else params.blow_stopped
    survives = 1.0 - (1.0 - plan.alone) * max(0.0, min(1.0, stopped))
    then.gain = link.gain + link.reach * (survives * blocked - plan.costs[at])
    then.spent = link.spent + plan.costs[at]
    then.reach = link.reach * survives * through
    then.resolve = link.resolve + setup.resolve[kind]
    then.opportunity = link.opportunity + setup.opportunity[kind]
    goes_on = then.reach > LEAST_REACH and then.damage < plan.target_ki
    then.to_try = then.left & plan.followers[at] if goes_on else 0


@compiled
def chain_gain(setup: Setup, params: Record, plan: Record, root: Record, first: int) -> float:
    """The gain from the best path that starts with attack `first`."""
    path = scratch(_DEPTHS, LINK)
    path[0] = root
    path[0].left, path[0].to_try, path[0].reach = (1 << plan.attacks) - 1, 1 << first, 1.0
    best, depth, tried = NO_GAIN, 0, 0
    while depth >= 0 and tried < MAX_LINKS:
        link = path[depth]
        if not link.to_try:
            depth -= 1
            continue
        at = lowest_bit(link.to_try)
        link.to_try ^= 1 << at
        then = path[depth + 1]
        extend(setup, params, plan, link, at, depth, then)
        depth, tried = depth + 1, tried + 1
        best = max(best, then.gain + then.reach * ending_gain(params, plan, then, depth))
    return best
