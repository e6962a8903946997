"""What the vector says of a game of Kaboo."""

import numpy as np
from hypothesis import given

import kabooenv
from cardtable.layout import numbers
from tests.kabooenv.table import Kaboo, in_order
from tests.playing import SEEDS, any_options, dealt, questions
from tests.table import sections

SPADES, HEARTS = "AS 2S 3S 4S", "AH 2H 3H 4H"
RANKS = "?A23456789TJQKX"
KINDS = [*"A23456789TJQ", "black K", "red K", "X"]


def kind(card):
    return card[0] if card[0] != "K" else "red K" if card[1] in "HD" else "black K"


@given(options=any_options(kabooenv.GAME), seed=SEEDS)
def test_the_vector_agrees_with_the_view(options, seed):
    env = dealt(kabooenv.GAME, seed, **options)
    seats = range(env.num_agents)
    for step, _ in enumerate(questions(env, seed)):
        if step % 7:
            continue
        agent = env.possible_agents[step // 7 % env.num_agents]
        view, seen = env.seat(agent).view, sections(env, agent)
        for seat, slot in np.ndindex(seen["slots"].shape[:2]):
            filled, rank, _, kept, ceiling, _, called, named = seen["slots"][seat, slot].tolist()
            card = view.slots[seat][slot]
            assert (RANKS[rank] if filled else None) == (card and card[0])
            assert (kept, called) == (view.kept[seat][slot], view.called_with[seat][slot])
            assert (ceiling if filled and ceiling < 11 else None) == view.ceiling[seat][slot]
            passed = numbers(seen["passed"][seat, slot])
            ranks = [rank for at, rank in enumerate(RANKS[1:]) if passed >> at & 1]
            assert "".join(ranks) == view.passed[seat][slot]
            assert ((seat, slot) in view.named) == (named > 0)
            assert tuple(np.flatnonzero(seen["seen_by"][seat, slot])) == view.seen_by[seat][slot]
        parts = [view.asked], [view.mover], [view.caller]
        parts += view.countered, view.yet_to_move, view.yet_to_tap
        assert seen["seats"][:, :6].tolist() == [[seat in part for part in parts] for seat in seats]
        assert seen["discards"].tolist() == [list(map(kind, view.discards)).count(k) for k in KINDS]
        assert env.layout["question"].columns[seen["question"].argmax()] == view.question
        assert tuple(numbers(seen["fines"])) == view.fines
        assert tuple(numbers(seen["points"])) == view.points
        assert (numbers(seen["turn"]), seen["pile_size"]) == (view.turn, view.pile_size)


def test_an_unseen_card_an_empty_slot_and_a_joker_differ():
    game = Kaboo("AS 2S X1 KH", HEARTS, jokers=1)
    rows = sections(game.env, "player_0")["slots"][0, 1:5, :3].tolist()
    assert rows == [[1, 0, 0], [1, 14, 0], [1, 13, -1], [0, 0, 0]]


def test_a_player_off_turn_does_not_see_the_movers_cards():
    env = Kaboo(SPADES, HEARTS, pile="QD").play("draw").env
    assert sections(env, "player_0")["held"].tolist() == [1, 12, 10, 0]
    assert sections(env, "player_1")["held"].tolist() == [1, 0, 0, 0]
    assert sections(env, "player_1")["slots"][:, :4, 1].tolist() == [[0, 0, 3, 4], [0, 0, 0, 0]]
    assert sections(env, "player_1", "observation_mask")["held"].tolist() == [1, 0, 0, 1]


def test_a_kept_draw_and_what_was_thrown_for_it_are_public():
    view = Kaboo("AS 2S 9S 4S", HEARTS, pile="5D").play("draw slot:0:2").view(1)
    assert view.kept[1][:4] == (False, False, True, False)
    assert view.ceiling[1][:4] == (None, None, 9, 9)


def test_a_tap_that_is_passed_up_marks_the_cards_that_the_player_knows():
    game = Kaboo(SPADES, HEARTS, pile="5D 9D").play("draw discard pass")
    assert game.view(0).passed[0][:4] == ("", "", "", "")  # the mover is still to be asked
    assert game.view(0).passed[1][:4] == ("", "", "5", "5")
    game.play("pass, draw discard slot:1:0 pass pass")  # the nine shows seat 1 the ace of spades
    assert game.view(1).passed[1][:4] == ("9", "", "59", "59")
    assert sections(game.env, "player_1")["passed"][1, 2].tolist() == [0b10000, 0b10]


def test_a_card_taken_from_the_discards_bears_no_passed_tap():
    game = Kaboo(SPADES, HEARTS, pile="5D").play("draw discard pass pass, take slot:0:0")
    assert game.view(1).passed[0][0] == ""


def test_the_stock_counts_what_the_observer_has_not_seen():
    env = Kaboo(SPADES, HEARTS, pile="3D KH").idle().play("draw").env
    assert sections(env, "player_0")["stock"].tolist() == [4, 4, 2, 3, *[4] * 8, 2, 2, 0]
    assert sections(env, "player_1")["stock"].tolist() == [4, 4, 2, 3, *[4] * 8, 2, 1, 0]


def test_after_a_reshuffle_the_stock_is_what_went_into_it():
    game = in_order(8).idle(20)
    went_in = [kind(card) for card in game.view().discards[:-1]]
    seen = sections(game.play("draw").env, "player_0")
    assert seen["stock"].tolist() == [went_in.count(name) for name in KINDS]
    assert not seen["slots"][..., 5].any()


def test_a_long_game_overflows_nothing():
    game = in_order(2, max_slots=4, max_turns=10_000, put_back="effect").play("draw discard")
    game.play("slot:0:0 take discard " * 8_000)  # each tap misses the three of spades
    seen = sections(game.env, "player_0")
    assert numbers(seen["fines"]).tolist() == [40_000, 40_000]
    assert (numbers(seen["turn"]), numbers(seen["turns_left"])) == (8_000, 2_000)
    assert game.env.state_space.contains(game.env.state())
