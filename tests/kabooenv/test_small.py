"""K21: the options that shrink the game, and `smallkaboo-v0`."""

import itertools
from collections import Counter

import numpy as np
import pytest

import agents
import kabooenv
from agents.match import win_shares
from kabooenv import smallkaboo_v0
from tests.kabooenv.table import Kaboo
from tests.table import sampled_tables, sections


def small(*hands, **options):
    return Kaboo(*hands, **{**smallkaboo_v0.Rules().options(), **options})


@pytest.mark.parametrize("ranks", ["K7KKA7", "k7kk a7", "K,7,K,K,A,7"])
def test_k21_the_cards_of_a_rank_take_the_suits_in_order(ranks):
    rules = smallkaboo_v0.Rules(ranks=ranks, jokers=1)
    assert rules.cards == ("KS", "7S", "KH", "KD", "AS", "7H", "X1")
    assert rules.ranks == "K7KKA7"


def test_ranks_that_a_command_line_read_as_a_number():
    assert smallkaboo_v0.Rules(ranks=222777).ranks == "222777"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ranks": "AAAAA777"}, "ranks must be .* at most 4 times"),
        ({"ranks": "AAAA77X"}, "ranks must be"),
        ({"ranks": ""}, "ranks must be"),
        ({"ranks": "AA77"}, "deck of 4 cards.* at least 5"),
        ({"hand_size": 3}, "max_slots must be at least hand_size, 3"),
    ],
)
def test_options_that_make_no_game_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        smallkaboo_v0.Rules(**options)


@pytest.mark.parametrize(
    ("size", "table"),
    [(2, "? 4S | ? ?"), (3, "? ? 5S | ? ? ?"), (5, "? ? ? 6S 7S | ? ? ? ? ?")],
)
def test_a_seat_sees_the_last_half_of_its_hand(size, table):
    game = Kaboo("3S 4S 5S 6S 7S", "", hand_size=size)
    assert game.sees(0) == table
    assert game.view().pile_size == 52 - 2 * size


def test_a_known_tap_names_only_a_known_match_and_all_are_asked():
    game = small("AS AH", "AD 7S", pile="AC").play("draw discard")
    assert (game.asked, game.legal) == ((1, "tap"), {"pass"})
    assert game.play("pass").legal == {"pass", "slot:0:1"}
    assert game.play("slot:0:1").legal == {"pass"}
    assert game.cards == "AS | AD 7S"


def test_counts_and_worlds_keep_to_the_deck():
    game = small("AS AH", "AD 7S")
    assert sections(game.env, "player_0")["stock"][[0, 6, 11]].tolist() == [3, 4, 4]
    batch = smallkaboo_v0.batch(8, seed=0, observation="float")
    assert (batch.layout["unseen"].read(batch.observation).sum(axis=1) == 11 / 4).all()
    unseen = {world.slots[1][0] for world in sampled_tables(game.seat(0))}
    assert unseen == set(game.env.rules.cards) - {"AH"}


def test_the_listed_deals_have_the_chances_of_a_shuffle():
    rules = smallkaboo_v0.Rules(ranks="AA77KKK", max_turns=1)

    def kinds(deck):
        return tuple("red" if card in ("KH", "KD") else card[0] for card in deck[:6])

    shuffles = Counter(map(kinds, itertools.permutations(rules.cards)))
    listed = {kinds(deck): chance for deck, chance in rules.deals()}
    assert listed == pytest.approx({deal: count / 5040 for deal, count in shuffles.items()})
    assert all(sorted(deck) == sorted(rules.cards) for deck, _ in rules.deals())


@pytest.mark.parametrize("options", [{}, {"num_players": 3, "max_turns": 30, "ranks": "A77JQKK"}])
def test_heuristic_beats_random(options):
    rules = smallkaboo_v0.Rules(**options)
    heuristic, random = agents.load("heuristic", rules), agents.load("random", rules)
    shares = win_shares(heuristic, random, np.arange(2000, dtype=np.uint64))
    assert shares.mean() > 1.2 / rules.num_players


@pytest.mark.parametrize(
    "option", [{"ranks": "A23456789" * 2}, {"hand_size": 3}, {"taps": "known"}]
)
def test_shipped_networks_refuse_a_smaller_game_and_search_plays_it(option):
    batch = kabooenv.batch(4, seed=0, num_players=2, **option)
    with pytest.raises(ValueError, match=f"trained with {next(iter(option))}="):
        agents.load("ppo", batch.rules)
    search = agents.load("search@20", batch.rules)
    for _ in range(30):
        actions = search.act_batch(batch)
        assert batch.action_mask[np.arange(4), actions].all()
        batch.step(actions)
