"""A rival's hand in a sampled world, beside what its play has told of it. It fits any deck."""

import numpy as np

from agents.kungfood.evaluation import needs_a_bystander
from cardtable.compiler import Array, compiled, inlined, scratch
from cardtable.core.state import PASS, RECENT
from cardtable.layout import put_row
from kungfoodenv.deck.cards import Type
from kungfoodenv.engine.legal import may_fight
from kungfoodenv.engine.state import TABLE, Question, Setup, State, cards_in

_TYPES = len(Type)


@compiled
def belief_features(world: State, setup: Setup, rival: int, features: Array) -> None:
    at = describe_hand(world, setup, rival, features)
    at = describe_fight(world, setup, rival, features, at)
    at = describe_passes(world, setup, rival, features, at)
    turns = min(world.turn / setup.players, 12.0) / 4
    put_row(features, at, (turns, min(world.scores[rival], 30) / 15, setup.players / 4))


@inlined
def describe_hand(world: State, setup: Setup, rival: int, features: Array) -> int:
    held, hand = scratch(_TYPES, np.int64), cards_in(world, rival)
    damage = draws = gifts = finishers = idle_paths = start_score = start_draws = block_draws = 0
    for kind in hand:
        card_type, net = setup.type[kind], setup.resolve[kind] - setup.opportunity[kind]
        held[card_type] += 1
        if card_type == Type.ATTACK:
            damage, draws = damage + setup.value[kind] - 6, draws + setup.resolve[kind]
            gifts, finishers = gifts + setup.opportunity[kind], finishers + (setup.value[kind] > 10)
        elif card_type == Type.START:
            start_score, start_draws = start_score + setup.value[kind] - 6, start_draws + net
        elif card_type == Type.BLOCK:
            block_draws += net
        elif card_type == Type.PATH:
            idle_paths += needs_a_bystander(setup, kind)
    starts, attacks, blocks, interrupts, paths = held[0], held[1], held[2], held[3], held[4]
    counts = starts, attacks / 2, blocks / 2, interrupts, paths - idle_paths, idle_paths
    quality = damage / 6, draws / 3, gifts / 3, finishers, start_score / 6, start_draws / 3
    rest = block_draws / 2, may_fight(world, setup, rival), blocks > 0, min(len(hand), 16) / 6
    put_row(features, 0, (*counts, *quality, *rest))
    return 16


@inlined
def describe_fight(world: State, setup: Setup, rival: int, features: Array, at: int) -> int:
    """Blocks that would have stopped an attack which landed, and attacks that could follow."""
    table, landed, unused, follows = cards_in(world, TABLE), 0, 0, 0
    has_landed = world.question == Question.FOLLOW
    for at_table in range(len(table) - (not has_landed)):
        if setup.type[table[at_table]] == Type.ATTACK:
            landed += 1
            for kind in cards_in(world, rival):
                unused += (setup.type[kind] == Type.BLOCK) * setup.lists[kind, table[at_table]]
    for kind in cards_in(world, rival) if len(table) else table:
        follows += setup.lists[table[len(table) - 1], kind] * (setup.type[kind] == Type.ATTACK)
    is_fight = len(table) > 0
    attacks, is_target = is_fight and world.attacker == rival, is_fight and world.target == rival
    blocks = is_target * min(landed, 3) / 2, is_target * min(unused, 3), is_target * (unused > 0)
    put_row(features, at, (attacks, is_target, *blocks, attacks * min(follows, 3) / 2))
    return at + 6


@inlined
def describe_passes(world: State, setup: Setup, rival: int, features: Array, at: int) -> int:
    """What the rival has declined to do in the last few moves."""
    passed = discarded = 0  # `passed` is a set of questions
    for move in range(min(world.moves, RECENT)):
        if world.recent_seats[move] == rival:
            question = world.recent_questions[move] + 0
            passed |= (world.recent_actions[move] == PASS) << question
            discarded += question == Question.DISCARD
    turns = passed >> Question.BID & 1, passed >> Question.TURN & 1, discarded / 2
    fights = passed >> Question.BLOCK & 1, passed >> Question.FOLLOW & 1
    rest = passed >> Question.INTERRUPT & 1, passed >> Question.ANSWER & 1
    put_row(features, at, (*turns, *fights, *rest))
    return at + 7
