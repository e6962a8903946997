"""Luck must have a mean of 0, whoever plays and whatever the value function is."""

import numpy as np
import pytest

import agents
import kabooenv
from agents.bot import every_seat
from agents.luck.meter import LuckMeter, _in_blocks
from agents.luck.value import play
from cardtable.core.rng import fold_in
from cardtable.core.state_array import StateArray
from kabooenv.engine.cards import VALUE
from kabooenv.engine.state import Action, Question
from kungfoodenv import kungfood_v1
from kungfoodenv.engine.state import PILE

# Short games that still reshuffle, deal again, race to tap, and make gifts.
KABOO = kabooenv.Rules(num_players=8, max_slots=6, max_turns=20, rounds=2, call_threshold=-2)
KUNG_FOOD = kungfood_v1.Rules(num_players=8, max_turns=34, starting_ki=99, hand_limit=5)
BEYOND_CHANCE = 4.8  # standard errors, for the worst of some thousands of tests


def games(rules, count, change=None):
    """Deals and their actions, by `random`. `change` may alter each step's actions."""
    deals = fold_in(1, np.arange(count))
    states, bot, steps = StateArray.dealt(rules, deals), agents.load("random", rules), []
    while not states.over.all():
        actions = bot.decide(states, every_seat(count), fold_in(deals, 2**40))
        steps.append(change(states, actions) if change else actions)
        play(states, steps[-1])
    return deals, [column[column >= 0].tolist() for column in np.transpose(steps)]


def by_entry(rules):
    """A meter whose value is the whole table face up, so that no bias hides behind another."""
    meter = LuckMeter(rules, [None])
    meter._value = lambda worlds, *_: worlds.observations(0, reveal=True).astype(np.int16)
    return meter


def luck_of_moves(rules, deals, actions):
    """The state before each move that turned on chance, and its luck in each entry."""
    meter, before, luck = by_entry(rules), [], []
    for moves in _in_blocks(meter._chance_moves(deals, actions, fold_in(deals, 2**41))):
        before.append(moves.before)
        luck.append(meter._of_moves(moves, moves.games[:, None]).astype(np.float32))
    return meter._states(np.vstack(before)).games, np.vstack(luck)


def worst_bias(luck):
    """In standard errors, of the entries that chance moves often enough to judge."""
    luck = luck[:, np.minimum((luck > 1e-4).sum(axis=0), (luck < -1e-4).sum(axis=0)) >= 15]
    assert luck.size
    return np.abs(luck.sum(axis=0) / np.sqrt((luck * luck).sum(axis=0))).max()


@pytest.mark.parametrize("rules", [KABOO, KUNG_FOOD], ids=["kaboo", "kungfood"])
def test_the_deal_is_unbiased(rules):
    deals, seatings = fold_in(1, np.arange(500)), np.zeros((500, 1), int)
    assert worst_bias(by_entry(rules)._of_deals(deals, seatings, fold_in(deals, 9))) < BEYOND_CHANCE


def test_each_kind_of_chance_in_kaboo_is_unbiased():
    before, luck = luck_of_moves(KABOO, *games(KABOO, 100))
    is_last = (before["turn"] == KABOO.max_turns - 1) & (before["question"] >= Question.TAP)
    is_draw, is_empty = before["question"] == Question.START, before["pile_size"] == 0
    kinds = {
        "draws": is_draw & ~is_empty,
        "reshuffles": is_empty,
        "penalties and races": ~is_draw & ~is_last,
        "new rounds": is_last & (before["round_number"] == 0),
    }
    for kind, chosen in kinds.items():
        assert worst_bias(luck[chosen]) < BEYOND_CHANCE, kind


def test_each_kind_of_chance_in_kung_food_is_unbiased():
    def tie_the_bids(states, actions):
        return np.where(states.games["mover"] < 0, 0, actions)

    before, luck = luck_of_moves(KUNG_FOOD, *games(KUNG_FOOD, 120, tie_the_bids))
    pile = np.diff(before["zone_starts"].astype(int))[:, PILE]
    # One kind in one hand is too rare to judge, so kinds are taken by halves, in many ways.
    halves = np.random.default_rng(0).integers(2, size=(len(KUNG_FOOD.deck.kinds), 30))
    hands, is_gift = KUNG_FOOD.layout["hands"].read(luck) @ halves, before["interrupter"] >= 0
    kinds = {
        "bids": luck[before["mover"] < 0],
        "draws": hands[pile > 1].sum(axis=1),
        "reshuffles": hands[pile <= 1].sum(axis=1),
        "gifts": hands[is_gift, before["target"][is_gift]],
    }
    for kind, chosen in kinds.items():
        assert worst_bias(chosen) < BEYOND_CHANCE, kind


def test_a_bot_that_knew_the_pile_would_fail_those_tests():
    def cheat(states, actions):
        top = states.games["pile"][np.arange(len(states)), states.games["pile_size"] - 1]
        is_high = VALUE[states.games["face"][np.arange(len(states)), top]] == 10
        may_take = (actions == Action.DRAW) & (states.games["discard_size"] > 0)
        return np.where(may_take & is_high, Action.TAKE, actions)

    rules = KABOO.replace(rounds=1)
    before, luck = luck_of_moves(rules, *games(rules, 100, cheat))
    assert worst_bias(luck[before["question"] == Question.START]) > 1.5 * BEYOND_CHANCE


@pytest.mark.parametrize("rules", [KABOO, KUNG_FOOD], ids=["kaboo", "kungfood"])
def test_luck_depends_neither_on_other_games_nor_on_what_came_later(rules):
    """A forfeit cuts a game short, and its luck is then what it was at that move."""
    (deals, actions), meter = games(rules, 3), LuckMeter(rules, [None])
    seatings, seeds = np.zeros((3, rules.num_players), int), fold_in(deals, 2**41)
    cuts = [[], actions[1][:60], actions[2][:40]]
    together = meter.measure(deals, seatings, cuts, seeds)
    for game, played in enumerate(cuts):
        deal, seating, seed = deals[[game]], seatings[:1], seeds[[game]]
        (moves,) = _in_blocks(meter._chance_moves(deal, [actions[game][:100]], seed))
        gains = meter._of_moves(moves, seating.repeat(len(moves.games), axis=0))
        in_time = meter._states(moves.before).games["moves"] < len(played)
        so_far = meter._of_deals(deal, seating, fold_in(seed, 0))[0] + gains[in_time].sum(axis=0)
        assert together[game] == pytest.approx(so_far, abs=1e-12)
        assert together[game].any()
