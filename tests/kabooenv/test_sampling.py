"""The hard evidence that a sampled world of Kaboo honours."""

import itertools
from collections import Counter

import pytest

from tests.kabooenv.table import Kaboo, in_order
from tests.table import sampled_tables

VALUES = {"A": 1, "X": 0, **dict.fromkeys("TJQK", 10), **{str(n): n for n in range(2, 10)}}


def total(cards):
    return sum(-1 if card in ("KH", "KD") else VALUES[card[0]] for card in cards if card)


def after_a_call(hand, **options):
    """Seat 0 has looked at its upper cards, and called."""
    game = Kaboo(hand, "5C 6C 9C TC", pile="7S 5S 7H 5H", **options)
    for slot in (0, 1):
        game.play(f"draw discard slot:0:{slot}, pass pass").idle()
    return game.play("kaboo")


def test_any_unseen_card_may_lie_in_an_unseen_slot():
    worlds = sampled_tables(Kaboo("AS 2S 3S 4S", "AH 2H 3H 4H").seat(0), 1000)
    assert {world.slots[0][2:4] for world in worlds} == {("3S", "4S")}
    counts = Counter(world.slots[1][3] for world in worlds)
    assert len(counts) == 50
    assert max(counts.values()) < 40  # 20 are expected


def test_the_card_in_the_movers_hand_is_dealt_again_for_the_others():
    game = in_order(2).play("draw")
    assert {world.held for world in sampled_tables(game.seat(0))} == {"3S"}
    assert len({world.held for world in sampled_tables(game.seat(1))}) > 40


def test_after_a_reshuffle_the_pile_holds_only_what_went_into_it():
    game = in_order(8).idle(20)
    went_in = set(game.view().discards[:-1])
    game.play("draw slot:0:0")  # seat 4 keeps one of them
    worlds = sampled_tables(game.seat(0))
    assert {world.slots[4][0] for world in worlds} == went_in
    assert all({*world.pile, world.slots[4][0]} == went_in for world in worlds)


def test_a_card_kept_from_an_earlier_reshuffle_stays_out_of_the_later_pile():
    game = in_order(8).idle(20).play("draw slot:0:0")
    game.passes()
    game.idle(18)
    went_in = set(game.view().discards[:-1])
    game.play("draw")
    for world in sampled_tables(game.seat(0)):
        assert {*world.pile, world.held} == went_in
        assert world.slots[4][0] == game.env.reveal().slots[4][0]  # the one that never showed


def test_a_known_call_was_made_on_a_low_total_and_all_such_hands_are_as_likely():
    game = after_a_call("KH AS AH 2S")
    hands = [world.slots[0][:4] for world in sampled_tables(game.seat(1), 2000)]
    assert max(map(total, hands)) == 3

    small = [card for card in game.env.rules.cards if total([card]) <= 4]
    low = [hand for hand in itertools.combinations(small, 4) if total(hand) <= 3]
    for feature in (total, lambda hand: ("KH" in hand) + ("KD" in hand)):
        found = Counter(map(feature, hands))
        for value, count in Counter(map(feature, low)).items():
            assert found[value] / len(hands) == pytest.approx(count / len(low), abs=0.04)


def test_a_call_that_only_one_hand_allows():
    game = after_a_call("KH KD X1 X2", jokers=2, call_threshold=-2)
    hands = {world.slots[0][:4] for world in sampled_tables(game.seat(1))}
    assert hands == set(itertools.permutations(["KH", "KD", "X1", "X2"]))


def test_a_call_that_only_pairs_allow():
    game = after_a_call("KH KD QS QH", pairs=True, call_threshold=-2)
    rests = [set(world.slots[0][:4]) - {"KH", "KD"} for world in sampled_tables(game.seat(1))]
    assert all(one[0] == other[0] for one, other in rests)
    assert len({min(rest)[0] for rest in rests}) > 8


def test_the_called_cards_stay_low_wherever_they_go():
    game = Kaboo("KH AS AH 2S", "5C 6C 9C TC", pile="7S 5S 7H 5H JD")
    for slot in (0, 1):
        game.play(f"draw discard slot:0:{slot}, pass pass").idle()
    game.play("kaboo, draw discard slot:1:0 slot:0:0")
    worlds = sampled_tables(game.seat(1))
    assert max(total([world.slots[1][0], *world.slots[0][1:]]) for world in worlds) == 3
    assert max(total(world.slots[0]) for world in worlds) > 10


def test_fines_at_the_call_count_too():
    game = Kaboo("KH AS AH 2S", "5C 6C 9C TC", pile="7S 5S 7H 5H", max_slots=4, call_threshold=13)
    game.play("draw discard slot:0:0, pass slot:0:0").idle()
    game.play("draw discard slot:0:1, pass pass").idle().play("kaboo")
    assert max(total(world.slots[0]) for world in sampled_tables(game.seat(1))) == 3


@pytest.mark.parametrize("hand", ["AS AH 2S 2H", "TS JS QS KS"])
def test_whether_a_claim_was_false_follows_from_the_sampled_cards(hand):
    game = Kaboo(hand, "5C 6C 9C TC", call="claim", call_threshold=25, showdown="callers")
    seat, verdicts = game.play("kaboo").seat(1), set()
    for seed in range(40):
        game.env = seat.sample_world(seed)
        was_true = total(game.env.reveal().slots[0]) <= 25
        assert game.idle().env.outcome.winners == ((0,) if was_true else (1,))
        verdicts.add(was_true)
    assert verdicts == {True, False}


def test_later_rounds_and_tap_orders_are_fresh():
    game = in_order(4, rounds=2, max_turns=1, tap_order="random")
    seat, orders, deals = game.play("draw").seat(0), set(), set()
    for seed in range(10):
        game.env = seat.sample_world(seed)
        orders.add(tuple(game.play("discard").passes()))
        deals.add(game.cards)
    assert len(deals) == 10
    assert len(orders) > 5
