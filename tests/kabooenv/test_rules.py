"""The rules of Kaboo, K1 to K19."""

from collections import Counter

import pytest

import kabooenv
from tests.kabooenv.table import Kaboo, in_order, slots

SPADES, HEARTS, CLUBS = "AS 2S 3S 4S", "AH 2H 3H 4H", "AC 2C 3C 4C"  # 10 each
TENS = "TS JS QS KS"  # 40
ANY_CALL = {"call": "claim", "call_threshold": None}


def total_of(hand, **options):
    """The points of a loser who did not call are their total."""
    game = Kaboo("KH AD AC 2D", hand, max_turns=1, showdown="callers", **ANY_CALL, **options)
    return game.play("kaboo").idle().env.outcome.scores[1]


# Cards and seats


@pytest.mark.parametrize("jokers", [0, 1, 2])
def test_k1_the_deck_is_52_cards_and_the_jokers(jokers):
    env = kabooenv.env(jokers=jokers)
    env.reset(seed=1)
    table = env.reveal()
    dealt = [card for hand in table.slots for card in hand if card] + list(table.pile)
    whole = [rank + suit for rank in "A23456789TJQK" for suit in "SHDC"] + ["X1", "X2"][:jokers]
    assert sorted(dealt) == sorted(whole)


@pytest.mark.parametrize(
    ("card", "value"),
    [
        *((f"{number}H", number) for number in range(2, 10)),
        *((card, 10) for card in ("TH", "JH", "QH", "KS", "KC")),
        ("AH", 1),
        ("KD", -1),
        ("X1", 0),
        ("X2", 0),
    ],
)
def test_k2_values(card, value):
    assert total_of(f"{card} 2S 3S 4S", jokers=2) == value + 9


def test_k3_slots_are_named_from_the_player_who_acts():
    game = Kaboo(SPADES, HEARTS, CLUBS, pile="5S 9S").idle()
    game.play("draw discard slot:2:1")
    assert game.sees(1) == "? ? 3H 4H | ? ? ? ? | ? 2S ? ?"


def test_k3_an_emptied_slot_stays_empty_and_cannot_be_named():
    game = Kaboo(SPADES, HEARTS, pile="2D").play("draw discard, slot:0:1")
    assert game.cards == "AS 2S 3S 4S | AH . 3H 4H"
    assert game.legal == {"pass", *slots(0, 1)} - {"slot:0:1"}


@pytest.mark.parametrize("max_slots", [4, 12])
def test_k3_max_slots(max_slots):
    game = Kaboo(SPADES, HEARTS, max_slots=max_slots)
    assert [len(hand) for hand in game.view().slots] == [max_slots, max_slots]
    assert game.env.action_names[-1] == f"slot:1:{max_slots - 1}"


def test_k4_each_seat_gets_four_cards_and_sees_the_lower_two():
    game = Kaboo(SPADES, HEARTS, CLUBS, pile="9D 8D")
    assert game.cards == "AS 2S 3S 4S | AH 2H 3H 4H | AC 2C 3C 4C"
    assert game.sees(0) == "? ? 3S 4S | ? ? ? ? | ? ? ? ?"
    assert game.sees(2) == "? ? 3C 4C | ? ? ? ? | ? ? ? ?"
    assert game.env.reveal().pile[:2] == ("9D", "8D")
    assert (game.view().pile_size, game.view().discards) == (40, ())


@pytest.mark.parametrize("players", range(2, 9))
def test_k4_turns_start_with_seat_0_and_pass_to_the_left(players):
    game = in_order(players)
    for seat in [*range(players), 0]:
        assert game.asked == (seat, "start")
        game.idle()


def test_k5_knowledge_follows_a_card_from_slot_to_slot():
    game = Kaboo(SPADES, HEARTS, pile="JD").play("draw discard slot:0:2 slot:1:3")
    assert game.sees(0) == "? ? ? 4S | ? ? ? 3S"
    assert game.sees(1) == "? ? 3H ? | ? ? 4H ?"
    assert game.view(1).seen_by[0][:4] == ((), (), (0,), (1,))


def test_k5_everyone_knows_a_card_that_was_a_discard():
    game = Kaboo(SPADES, HEARTS, CLUBS, pile="5D").idle().play("take slot:0:0")
    assert game.sees(2) == "? ? 3C 4C | ? ? ? ? | 5D ? ? ?"


def test_k5_actions_are_public():
    game = Kaboo(SPADES, HEARTS, pile="7D").play("draw discard slot:0:1")
    assert game.view(1).recent[-1] == (1, "peek_own", "slot:0:1")


def test_k6_the_discards_but_the_top_become_a_pile_that_nobody_knows():
    game = in_order(8).idle(20)
    *buried, top = game.view().discards
    assert (game.view().pile_size, len(buried)) == (0, 19)
    game.play("draw")
    table = game.env.reveal()
    assert table.discards == (top,)
    assert sorted([table.held, *table.pile]) == sorted(buried)
    assert [table.held, *table.pile] not in (buried, buried[::-1])
    assert game.view(0).held == "?"


def nothing_to_draw():
    """Seat 0 has discarded 9S, and misses have put all the rest of the pile into slots."""
    game = in_order(8, put_back="effect").play("draw discard pass")
    for _ in range(19):
        game.play("slot:0:0, take discard pass")
    return game


def test_k6_with_no_pile_and_one_discard_nothing_can_be_drawn():
    game = nothing_to_draw()
    game.passes()
    assert (game.view().pile_size, game.view().discards) == (0, ("9S",))
    assert game.legal == {"take"}


# A turn


def test_k7_a_drawn_card_is_seen_by_the_mover_alone():
    game = Kaboo(SPADES, HEARTS, pile="9D")
    assert game.legal == {"draw"}
    game.play("draw")
    assert (game.view(0).held, game.view(1).held, game.view().pile_size) == ("9D", "?", 43)


def test_k7_take_holds_the_top_discard():
    game = Kaboo(SPADES, HEARTS, pile="5D 6D").idle(2)
    assert game.legal == {"draw", "take"}
    game.play("take")
    assert (game.view(1).held, game.view().discards) == ("6D", ("5D",))


def test_k7_after_a_call_counter_takes_the_place_of_kaboo():
    game = Kaboo(SPADES, HEARTS, CLUBS, **ANY_CALL)
    assert game.legal == {"draw", "kaboo"}
    assert game.play("kaboo").asked == (1, "start")
    assert game.legal == {"draw", "counter"}
    assert game.play("counter").asked == (2, "start")


def test_k8_a_replaced_card_is_discarded_without_its_effect():
    game = Kaboo("7S 2S 3S 4S", HEARTS, pile="9D").play("draw")
    assert game.legal == {"discard", *slots(0)}
    game.play("slot:0:0")
    assert game.sees(0) == "9D ? 3S 4S | ? ? ? ?"
    assert (game.view().discards, game.asked) == (("7S",), (1, "tap"))


@pytest.mark.parametrize(
    ("options", "asked"), [({}, (0, "start")), ({"put_back": "effect"}, (1, "peek_own"))]
)
def test_k8_putting_a_taken_card_back(options, asked):
    game = Kaboo(SPADES, HEARTS, pile="7D", **options).idle().play("take discard")
    assert (game.view().discards, game.asked) == (("7D",), asked)


def test_k8_put_back_never_forbids_it_for_a_taken_card_alone():
    game = Kaboo(SPADES, HEARTS, pile="7D", put_back="never").idle().play("take")
    assert game.legal == slots(0)


@pytest.mark.parametrize("card", ["AD", "2D", "3D", "4D", "5D", "6D", "X1"])
def test_k9_low_cards_have_no_effect(card):
    assert Kaboo(SPADES, HEARTS, pile=card, jokers=1).play("draw discard").asked == (1, "tap")


@pytest.mark.parametrize("card", ["7D", "8D"])
def test_k9_seven_and_eight_show_an_own_card(card):
    game = Kaboo(SPADES, HEARTS, pile=card).play("draw discard")
    assert game.legal == {"pass", *slots(0)}
    game.play("slot:0:0")
    assert (game.sees(0), game.sees(1)) == ("AS ? 3S 4S | ? ? ? ?", "? ? 3H 4H | ? ? ? ?")


@pytest.mark.parametrize("card", ["9D", "TD"])
def test_k9_nine_and_ten_show_a_card_of_another_player(card):
    game = Kaboo(SPADES, HEARTS, pile=card).play("draw discard")
    assert game.legal == {"pass", *slots(1)}
    game.play("slot:1:0")
    assert (game.sees(0), game.sees(1)) == ("? ? 3S 4S | AH ? ? ?", "? ? 3H 4H | ? ? ? ?")


def test_k9_a_jack_swaps_any_two_cards_unseen():
    game = Kaboo(SPADES, HEARTS, CLUBS, pile="JD").play("draw discard")
    assert game.legal == {"pass", *slots(0, 1, 2)}
    assert game.play("slot:1:0").legal == slots(0, 1, 2) - {"slot:1:0"}
    game.play("slot:2:1")
    assert game.cards == "AS 2S 3S 4S | 2C 2H 3H 4H | AC AH 3C 4C"
    assert game.sees(0) == "? ? 3S 4S | ? ? ? ? | ? ? ? ?"


def test_k9_a_queen_swaps_and_shows_the_card_received():
    game = Kaboo(SPADES, HEARTS, pile="QD").play("draw discard")
    assert game.legal == {"pass", *slots(0)}
    assert game.play("slot:0:0").legal == slots(1)
    game.play("slot:1:1")
    assert game.cards == "2H 2S 3S 4S | AH AS 3H 4H"
    assert game.sees(0) == "2H ? 3S 4S | ? ? ? ?"


@pytest.mark.parametrize("king", ["KS", "KH"])
@pytest.mark.parametrize(
    ("answer", "seen"), [("swap", "2H ? 3S 4S | ? AS ? ?"), ("pass", "AS ? 3S 4S | ? 2H ? ?")]
)
def test_k9_a_king_shows_two_cards_and_may_swap_them(king, answer, seen):
    game = Kaboo(SPADES, HEARTS, pile=king).play("draw discard slot:0:0")
    assert game.sees(0) == "? ? 3S 4S | ? ? ? ?"
    assert game.legal == slots(0, 1) - {"slot:0:0"}
    assert game.play("slot:1:1").sees(0) == "AS ? 3S 4S | ? 2H ? ?"
    assert game.legal == {"swap", "pass"}
    assert (game.play(answer).sees(0), game.asked) == (seen, (1, "tap"))


@pytest.mark.parametrize("card", ["7D", "9D", "JD", "QD", "KD"])
def test_k9_an_effect_may_be_declined(card):
    game = Kaboo(SPADES, HEARTS, pile=card).play("draw discard pass")
    assert (game.sees(0), game.asked) == ("? ? 3S 4S | ? ? ? ?", (1, "tap"))


@pytest.mark.parametrize(
    ("card", "question"),
    [("7D", "peek_own"), ("9D", "tap"), ("JD", "tap"), ("QD", "tap"), ("KD", "tap")],
)
def test_k9_an_effect_is_skipped_if_too_few_slots_may_be_named(card, question):
    game = Kaboo(SPADES, "5S 5H 5D 6S", pile=f"5C 6D {card}", protect_caller=True, **ANY_CALL)
    game.play("draw discard, slot:0:0 slot:0:1 slot:0:2 pass").idle()
    game.play("kaboo, draw discard")
    assert game.question == question


# Tapping


def test_k10_everyone_is_asked_from_the_movers_left_though_nothing_matches():
    game = Kaboo(SPADES, HEARTS, CLUBS, pile="5D 6D").idle().play("draw discard")
    assert game.legal == {"pass", *slots(0, 1, 2)}
    assert game.passes() == [2, 0, 1]


def test_k10_a_random_order_is_fair_and_drawn_afresh_for_each_window():
    orders = Counter()
    for seed in range(180):
        game = Kaboo(SPADES, HEARTS, CLUBS, pile="5D 6D", tap_order="random", seed=seed)
        first, second = (tuple(game.play("draw discard").passes()) for _ in range(2))
        orders.update([first, second, "same"] if first == second else [first, second])
    assert orders.pop("same") < 50  # 30 are expected
    assert all(sorted(order) == [0, 1, 2] for order in orders)
    assert len(orders) == 6
    assert min(orders.values()) > 35  # 60 are expected


def test_k10_nobody_is_asked_after_the_tapper():
    game = Kaboo(SPADES, HEARTS, CLUBS, pile="2D").play("draw discard, slot:0:1 pass")
    assert game.asked == (1, "start")


def two_cards_each(**options):
    """Seats 1 and 2 are left with two cards each, and it is the turn of seat 2."""
    game = Kaboo(SPADES, "5S 5H 6S 6H", "2H 2C 6D 9C", pile="5D 2D 6C 3D 4D", **options)
    game.play("draw discard, slot:0:0 slot:0:1 pass")
    game.play("draw discard, slot:0:0 slot:0:1 pass")
    assert game.cards == "AS 2S 3S 4S | . . 6S 6H | . . 6D 9C"
    return game


def test_k10_a_player_with_no_card_is_not_asked():
    game = two_cards_each().play("draw discard, pass slot:0:2 slot:0:3")
    assert game.play("draw discard").passes() == [2, 0]


@pytest.mark.parametrize(
    ("top", "tapped", "matches"),
    [("5D", "5C", True), ("KS", "KH", True), ("X1", "X2", True), ("TD", "JD", False)],
)
def test_k11_a_match_is_of_rank(top, tapped, matches):
    game = Kaboo(f"{top} 2S 3S 4S", f"{tapped} 2H 3H 4H", jokers=2).play("draw slot:0:0, slot:0:0")
    assert game.view().discards == ((top, tapped) if matches else (top,))
    assert game.asked == (1, "tap_again" if matches else "start")


def test_k11_the_tapper_may_fill_the_emptied_slot_and_tap_again():
    game = Kaboo(SPADES, HEARTS, CLUBS, pile="2D").play("draw discard, slot:2:1")
    assert (game.asked, game.legal) == ((1, "give"), {"pass", *slots(0)})
    game.play("slot:0:3")
    assert game.sees(1) == "? ? 3H | ? ? ? ? | ? 4H ? ?"
    assert game.sees(0) == "? ? 3S 4S | ? ? ? | ? ? ? ?"
    game.play("slot:1:1 pass, slot:0:1 pass")
    assert game.cards == "AS 4H 3S 4S | AH . 3H | AC . 3C 4C"
    assert (game.view().discards, game.asked) == (("2D", "2S", "2C", "2H"), (1, "start"))


def test_k11_a_miss_is_shown_and_costs_an_unseen_card_in_the_lowest_empty_slot():
    game = Kaboo(SPADES, HEARTS, pile="2D 9D").play("draw discard, slot:0:1 slot:1:0")
    assert game.cards == "AS 2S 3S 4S | AH 9D 3H 4H"
    assert (game.sees(0), game.sees(1)) == ("AS ? 3S 4S | ? ? ? ?", "? ? 3H 4H | AS ? ? ?")
    assert (game.view().fines, game.asked) == ((0, 0), (1, "start"))


def test_k11_a_miss_with_no_empty_slot_is_fined():
    game = Kaboo(SPADES, HEARTS, pile="5D", max_slots=4).play("draw discard, slot:0:0")
    assert (game.view().fines, game.view().pile_size) == ((0, 10), 43)


def test_k11_a_miss_with_nothing_to_draw_is_fined():
    game = nothing_to_draw()
    cards, (tapper, _) = game.cards, game.asked
    game.play("slot:0:0")
    assert (game.cards, game.view(tapper).fines) == (cards, (10, 0, 0, 0, 0, 0, 0, 0))


# The end of a round


def test_k12_a_total_includes_fines():
    game = Kaboo(SPADES, HEARTS, pile="5D", max_slots=4, max_turns=1)
    assert game.play("draw discard, slot:0:0").env.outcome.scores == (0, 20)


@pytest.mark.parametrize(
    ("hand", "plain", "with_pairs"),
    [
        ("9S 9H 3S 4S", 25, 7),
        ("9S 9H 9D 4S", 31, 13),
        ("9S 9H 9D 9C", 36, 0),
        ("KS KC 3S 4S", 27, 7),
        ("KS KD 3S 4S", 16, 16),
        ("TS JS QS KS", 40, 40),
    ],
)
def test_k12_pairs(hand, plain, with_pairs):
    assert (total_of(hand), total_of(hand, pairs=True)) == (plain, with_pairs)


def test_k12_red_kings_do_not_pair_with_each_other():
    game = Kaboo("AS AH 2S 2H", "KH KD 3S 4S", pile="5D", pairs=True, max_turns=1).idle()
    assert game.env.outcome.scores == (0, 5)


@pytest.mark.parametrize(
    ("hand", "options", "may_call"),
    [
        ("KH AS AH 2S", {}, True),
        ("KH AS AH 3S", {}, False),
        ("KH AS AH 3S", {"call_threshold": 4}, True),
        ("KH KD AS AH", {"call_threshold": -2}, False),
        ("KH KD AS AH", {"call_threshold": -2, "pairs": True}, True),
        (TENS, {"call_threshold": None}, True),
    ],
)
def test_k13_a_known_call_needs_every_card_seen_and_a_low_total(hand, options, may_call):
    game = Kaboo(hand, CLUBS, pile="7S 5S 7H 5H", **options)
    game.play("draw discard slot:0:0, pass pass").idle()
    assert "kaboo" not in game.legal
    game.play("draw discard slot:0:1, pass pass").idle()
    assert ("kaboo" in game.legal) == may_call


def test_k13_fines_count_against_a_call():
    game = Kaboo("KH AS AH 2S", CLUBS, pile="7S 5S 7H 5H", max_slots=4)
    game.play("draw discard slot:0:0, pass slot:0:0").idle()
    game.play("draw discard slot:0:1, pass pass").idle()
    assert game.legal == {"draw", "take"}


def test_k13_a_false_claim_cannot_win():
    game = Kaboo(SPADES, TENS, call="claim").play("kaboo").idle()
    assert game.env.outcome == ((1,), (30, 0), "kaboo")


def test_k13_a_claim_is_judged_at_the_moment_of_the_call():
    true = Kaboo("KH AS AH 2S", TENS, pile="JD", call="claim")
    true.play("kaboo, draw discard slot:0:0 slot:1:0, pass pass")
    assert (true.cards, true.env.outcome.winners) == ("TS AS AH 2S | KH JS QS KS", (0,))

    false = Kaboo("TH AS AH 2S", "KH JS QS KS", pile="JD", call="claim")
    false.play("kaboo, draw discard slot:0:0 slot:1:0, pass pass")
    assert (false.cards, false.env.outcome.winners) == ("KH AS AH 2S | TH JS QS KS", (1,))


def test_k14_a_player_with_no_cards_becomes_the_caller():
    game = two_cards_each().play("draw discard, pass slot:0:2 slot:0:3")
    assert (game.view().caller, game.view().auto_called) == (1, True)
    assert game.idle(2).env.outcome == ((1,), (10, 0, 15), "auto_kaboo")


def test_k14_that_call_is_never_false():
    game = two_cards_each(call="claim", call_threshold=-2)
    game.play("draw discard, pass slot:0:2 slot:0:3").idle(2)
    assert game.env.outcome.winners == (1,)


def test_k14_of_several_it_is_the_first_starting_with_the_mover():
    game = Kaboo(SPADES, "5S 5H 5D 6H", "2H 2C 2D 6D", pile="5C 9D 9H 9C 6C")
    game.play("draw discard, slot:0:0 slot:0:1 slot:0:2 pass").idle(2)
    game.play("draw slot:0:1, pass slot:0:0 slot:0:1 slot:0:2 pass")
    game.play("draw discard, slot:2:3 pass slot:0:3")
    assert (game.cards, game.view().caller) == ("AS 9C 3S 4S | . | .", 1)


def test_k14_nobody_takes_over_an_earlier_call():
    game = two_cards_each(**ANY_CALL).play("kaboo, draw discard, slot:0:2 slot:0:3")
    assert game.env.outcome == ((1,), (10, 0, 35), "kaboo")


def test_k15_each_seat_but_the_caller_has_one_more_turn():
    game = in_order(4, **ANY_CALL).idle(2).play("kaboo")
    for seat in (3, 0, 1):
        assert game.asked == (seat, "start")
        game.idle()
    assert game.env.outcome.ended_by == "kaboo"


def test_k15_after_an_auto_call_the_round_goes_on_from_the_movers_left():
    game = two_cards_each().play("draw discard, pass slot:0:2 slot:0:3")
    assert game.asked == (0, "start")
    assert game.idle().asked == (2, "start")


def test_k15_a_seat_with_no_card_has_no_last_turn():
    game = two_cards_each(**ANY_CALL).play("kaboo, draw discard")
    assert game.view().yet_to_move == (1,)
    assert game.play("slot:0:2 slot:0:3").asked == (None, "over")


def test_k15_several_may_counter_on_any_total():
    game = Kaboo("KH AS AH 2S", TENS, CLUBS, call="claim").play("kaboo counter counter")
    assert game.env.outcome == ((0,), (0, 60, 30), "kaboo")


@pytest.mark.parametrize(("protect", "open_seats"), [(False, (0, 1, 2)), (True, (0, 1))])
def test_k15_protect_caller(protect, open_seats):
    game = Kaboo(SPADES, HEARTS, CLUBS, pile="JD", protect_caller=protect, **ANY_CALL)
    assert game.play("kaboo, draw discard").legal == {"pass", *slots(*open_seats)}
    game.play("pass, pass")
    assert (game.asked, game.legal) == ((0, "tap"), {"pass", *slots(0, 1, 2)})
    assert game.play("pass").legal == {"pass", *slots(*open_seats)}


@pytest.mark.parametrize(("max_turns", "turns"), [(3, 3), (None, 100)])
def test_k16_the_turn_limit_ends_an_episode_by_termination(max_turns, turns):
    game = Kaboo(SPADES, TENS, max_turns=max_turns).idle(turns - 1)
    assert game.env.outcome is None
    assert game.idle().env.outcome == ((0,), (0, 40), "turn_limit")
    assert all(game.env.terminations.values())
    assert not any(game.env.truncations.values())


def test_k16_the_limit_does_not_cut_a_last_round_short():
    game = Kaboo(SPADES, HEARTS, CLUBS, max_turns=1, **ANY_CALL).play("kaboo").idle()
    assert game.asked == (2, "start")


LOW = "KH AD 2D 3D"  # 5
PASSIVE = "draw discard, pass pass pass"


@pytest.mark.parametrize(
    ("hands", "answers", "options", "winners"),
    [
        pytest.param((SPADES, LOW, TENS), (PASSIVE, PASSIVE), {}, (1,), id="the lowest wins"),
        pytest.param((SPADES, HEARTS, CLUBS), ("counter", PASSIVE), {}, (0,), id="tie: caller"),
        pytest.param((TENS, HEARTS, CLUBS), (PASSIVE, "counter"), {}, (2,), id="tie: counter"),
        pytest.param((TENS, HEARTS, CLUBS), ("counter", "counter"), {}, (1, 2), id="tie: both"),
        pytest.param((TENS, HEARTS, CLUBS), (PASSIVE, PASSIVE), {}, (1, 2), id="tie: all"),
        pytest.param(
            (TENS, LOW, CLUBS), (PASSIVE, PASSIVE), {"showdown": "callers"}, (0,), id="unopposed"
        ),
        pytest.param(
            (TENS, LOW, CLUBS), (PASSIVE, "counter"), {"showdown": "callers"}, (2,), id="countered"
        ),
        pytest.param(
            (LOW, TENS, CLUBS),
            (PASSIVE, PASSIVE),
            {"showdown": "callers", "call_threshold": 3},
            (2,),
            id="a false call leaves nobody",
        ),
    ],
)
def test_k17_winners(hands, answers, options, winners):
    game = Kaboo(*hands, pile="5D 6D", **ANY_CALL | options).play(" ".join(["kaboo", *answers]))
    assert game.env.outcome.winners == winners


def test_k18_losers_get_their_total_and_20_more_for_a_call_or_counter():
    game = Kaboo(SPADES, LOW, CLUBS, HEARTS, pile="5D 6D", **ANY_CALL)
    game.play("kaboo").idle().play("counter").idle()
    assert game.env.outcome.scores == (30, 0, 30, 10)


def test_k18_a_losers_points_can_be_below_0():
    game = Kaboo(SPADES, "KH KD X1 X2", jokers=2, showdown="callers", **ANY_CALL)
    assert game.play("kaboo").idle().env.outcome.scores == (0, -2)


def test_k18_all_cards_are_shown_at_the_end():
    game = Kaboo(SPADES, TENS, max_turns=1).idle()
    assert game.sees(1) == "TS JS QS KS | AS 2S 3S 4S"


def test_k19_each_round_is_a_new_deal_that_the_next_seat_starts():
    game = Kaboo(SPADES, TENS, CLUBS, rounds=4, max_turns=1, max_slots=4)
    first_deal = game.cards
    game.play("draw discard, slot:0:0")
    view = game.view()
    assert (view.round, view.points, view.fines, view.discards) == (1, (0, 50, 0), (0, 0, 0), ())
    assert game.cards != first_deal
    assert game.sees(0).count("?") == 10
    assert [game.asked[0], game.idle().asked[0], game.idle().asked[0]] == [1, 2, 0]


@pytest.mark.parametrize(
    ("hand", "outcome"), [(TENS, ((0,), (37, 40))), ("TS JS QS 7S", ((0, 1), (37, 37)))]
)
def test_k19_the_lowest_sum_wins_and_ties_share(hand, outcome):
    game = Kaboo(SPADES, hand, rounds=2, max_turns=1).idle()
    assert game.cards == "9D QC 8D JD | AC KS 2D 4S"
    assert game.idle().env.outcome[:2] == outcome


def test_reward_win_is_shared_among_the_winners():
    game = Kaboo(SPADES, TENS, HEARTS, "TH JH QH KC", max_turns=1).idle()
    assert game.rewards == pytest.approx([1 / 3, -1 / 3, 1 / 3, -1 / 3])


def test_reward_win_waits_for_the_last_round():
    assert Kaboo(SPADES, TENS, rounds=2, max_turns=1).idle().rewards == [0, 0]


def test_reward_score_is_paid_after_each_round():
    game = Kaboo(LOW, SPADES, TENS, rounds=2, max_turns=1, reward="score").idle()
    assert game.rewards == pytest.approx([25 / 20, (20 - 10) / 20, (5 - 40) / 20])
    assert game.play("draw").rewards == [0, 0, 0]
