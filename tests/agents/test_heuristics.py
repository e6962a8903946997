"""The heuristics, in positions where a practised player has no doubt."""

import numpy as np
import pytest

import agents
from agents.kaboo import search_model
from cardtable.compiler import kernel
from kabooenv.engine.cards import RANK, VALUE
from kungfoodenv import kungfood_v1
from tests.kabooenv.table import Kaboo
from tests.kungfoodenv.table import deck, first_turn


def choice(table, bot="heuristic"):
    env = table.env
    return env.action_names[agents.load(bot, env.rules).act(env.seat(env.agent_selection))]


class TestKaboo:
    def test_keeps_a_red_king(self):
        table = Kaboo("5S 6S 9S AS", "2H 3H 4H 5H", pile="KH").play("draw")
        assert choice(table) in ("slot:0:0", "slot:0:1", "slot:0:2")

    def test_looks_at_a_card_that_it_has_not_seen(self):
        table = Kaboo("5S 6S AH AS", "2H 3H 4H 5H", pile="7D").play("draw discard")
        assert choice(table) in ("slot:0:0", "slot:0:1")

    def test_taps_a_match_that_it_knows_and_no_other(self):
        table = Kaboo("2S 3S 4S 5S", "6C 3H 6H 9H", pile="6D").play("draw discard")
        assert choice(table) == "slot:0:2"
        assert choice(table.play("slot:0:2")) == "pass"

    def test_taps_anothers_card_and_gives_a_bad_one(self):
        table = Kaboo("2S 3S AS TS", "5H 3H 4H 6H", pile="9D 5D")
        table.play("draw discard slot:1:0 pass pass, draw discard")
        assert choice(table) == "slot:1:0"
        assert choice(table.play("slot:1:0")) in ("slot:0:0", "slot:0:1", "slot:0:3")

    def test_calls_on_a_low_hand(self):
        table = Kaboo("5S 6S AH KH", "TH JH 9H 8H", pile="AD 4C KD 4D")
        table.play("draw slot:0:0 pass pass").idle().play("draw slot:0:1 pass pass").idle()
        assert choice(table) == "kaboo"


class TestKungFood:
    def test_chains_to_a_knockout(self):
        hand = "woo-1 lunge-punch short-fist noodle-whip"
        table = first_turn(hand, "dinner-gong", starting_ki=11)
        table.play("target:1 woo-1 lunge-punch pass")
        assert choice(table) == "card:short-fist"
        assert choice(table.play("short-fist pass")) == "pass"

    def test_fights_for_a_sure_win(self):
        table = first_turn("woo-1 lunge-punch fortitude", "pot-lid", starting_ki=8)
        assert choice(table) == "target:1"

    def test_blocks_a_knockout(self):
        table = first_turn("woo-1 lunge-punch", "pot-lid", starting_ki=8)
        assert choice(table.play("target:1 woo-1 lunge-punch")) == "card:pot-lid"

    def test_plays_a_path_card_first(self):
        table = first_turn("woo-1 lunge-punch fortitude", "pot-lid")
        assert choice(table.play("target:1")) == "card:fortitude"

    def test_interrupts_a_knockout_only_if_another_would_win_by_it(self):
        hands = "woo-1 lunge-punch fortitude", "short-fist", "dinner-gong"
        table = first_turn(*hands, starting_ki=8).play("target:1 fortitude woo-1 pass lunge-punch")
        assert choice(table) == "card:dinner-gong"
        table = first_turn(*hands, starting_ki=8).play("target:1 woo-1 pass lunge-punch")
        assert choice(table) == "pass"

    def test_rests_on_a_card_that_two_players_cannot_use(self):
        table = first_turn("woo-1 lunge-punch pot-lid dinner-gong justice", "short-fist")
        assert choice(table.play("pass")) == "card:dinner-gong"

    def test_saves_nothing_in_its_last_turn(self):
        hands = "woo-1 lunge-punch", "short-fist", "pepper-jab"
        assert choice(first_turn(*hands)) == "pass"
        assert choice(first_turn(*hands, max_turns=3)).startswith("target:")

    def test_discards_a_card_however_dear_all_are(self):
        hoard = deck("go,start,Go,1,1,0,0,,", "hit,attack,Ha,1,1,0,0,,", "lid,block,,99,0,0,0,Ha,")
        hands = ["lid " * 5] * 2
        table = first_turn(*hands, pile="lid " * 89, deck_file=hoard, hand_limit=50, max_turns=64)
        assert choice(table.rest(62).play("pass")) == "card:lid"

    def test_says_the_right_sound(self):
        table = first_turn("woo-1 lunge-punch", "pot-lid", explicit_calls=True)
        assert choice(table.play("target:1 woo-1 lunge-punch")) == "say:Cho"


class TestKungFoodOutright:
    KNOCKOUT = "woo-1 lunge-punch pot-lid", "short-fist", "dinner-gong"

    def first_turn(self, *hands):
        return first_turn(*hands, version=kungfood_v1, starting_ki=8)

    @pytest.mark.parametrize("bot", ["heuristic", "search-v0@200", "search-v1@200"])
    def test_does_not_finish_a_knockout_that_would_only_tie(self, bot):
        table = self.first_turn("woo-1 lunge-punch short-fist", "pepper-jab", "garlic-press")
        assert choice(table.play("target:1 woo-1 pass"), bot) == "card:short-fist"

    def test_interrupts_a_knockout_that_nobody_would_win(self):
        table = self.first_turn(*self.KNOCKOUT).play("target:1 woo-1 pass lunge-punch")
        assert choice(table) == "card:dinner-gong"

    def test_fights_when_a_path_card_will_break_the_tie(self):
        table = self.first_turn("woo-1 lunge-punch justice", "short-fist", "pepper-jab")
        assert choice(table).startswith("target:")


@kernel(search_model)
def determinize(games, setups):
    for row in range(len(games)):
        search_model.determinize(games[row], setups[0], 1, np.uint64(row))


def faces_of_a_slot(table, place):
    """As seat 1 guesses it in many worlds: by the rules alone, and with the soft evidence."""
    worlds = table.seat(1).sample_worlds(2000, seed=0).states
    faces = worlds.games["face"][:, worlds.games["slots"][0, place]]
    dealt = faces.copy()
    determinize(worlds.games, worlds.rules.setup)
    return dealt, faces


def test_the_search_takes_a_kept_card_for_a_low_one():
    table = Kaboo("5S 6S 4H AS", "2H 3H 9H 5H", pile="TD").play("draw slot:0:2 pass pass")
    dealt, imagined = faces_of_a_slot(table, 2)
    assert VALUE[dealt].mean() > 5.5
    assert VALUE[imagined].mean() < 4.5


def test_the_search_doubts_a_rank_that_the_holder_did_not_tap():
    table = Kaboo("5S 6S 4H AS", "2H 3H 9H 5H", pile="2D 6D").idle(2)
    dealt, imagined = faces_of_a_slot(table, 2)
    assert np.mean(RANK[dealt] == 2) > 0.04
    assert np.mean(RANK[imagined] == 2) < 0.015
