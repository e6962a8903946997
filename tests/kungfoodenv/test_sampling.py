"""The hard evidence that a sampled world of Kung Food honours."""

from collections import Counter

import pytest

from tests.kungfoodenv.table import KungFood, deck, first_turn
from tests.playing import all_cards
from tests.table import sampled_tables

# One start, one attack and one block among 203 cards: a blind deal would hardly ever fit.
NEEDLES = deck(
    "go,start,Go,1,1,0,0,,",
    "hit,attack,Ha,1,1,0,0,Ha,",
    "lid,block,Waa,1,0,0,0,Ha,",
    "vow,path,,1,10,0,0,,block",
    "gong,interrupt,Ah,100,0,0,0,,",
    "bell,interrupt,Ee,99,0,0,0,,",
)
NOISE = "gong gong gong"


def types_in(game, hand):
    return {game.env.rules.deck.by_id[card].type for card in hand}


def test_unseen_cards_are_dealt_uniformly():
    game = KungFood("lunge-punch lunge-punch honor wisdom justice", "")
    counts = Counter(
        card for world in sampled_tables(game.seat(0), 1000) for card in world.hands[1]
    )
    assert counts.keys() == set(game.env.rules.cards) - {"honor", "wisdom", "justice"}
    for card, copies in {"lunge-punch": 1, "short-fist": 3, "pot-lid": 4}.items():
        assert counts[card] == pytest.approx(5000 * copies / 98, rel=0.3)


@pytest.mark.parametrize(
    ("script", "held"),
    [
        ("target:1", {"start", "attack"}),
        ("target:1 fortitude", {"start", "attack"}),
        ("target:1 woo-8", {"attack"}),
        ("target:1 woo-8 pass", {"attack"}),
        ("target:1 woo-8 dinner-gong", {"attack"}),
        ("target:1 woo-8 dinner-gong pass", {"attack"}),
        ("target:1 woo-8 pass lunge-punch", set()),
    ],
)
def test_f7_and_f8_an_attacker_holds_what_the_opening_needs(script, held):
    game = first_turn("woo-8 lunge-punch fortitude", "honor", "dinner-gong").play(script)
    always = set.intersection(
        *(types_in(game, world.hands[0]) for world in sampled_tables(game.seat(1)))
    )
    assert always == held


@pytest.mark.parametrize(
    ("script", "holder", "answers"),
    [
        ("honor", 2, {"dinner-gong", "stray-trolley", "flour-cloud"}),
        ("pass lunge-punch pass strength", 1, {"pot-lid", "oven-mitt"}),
    ],
)
def test_f13_who_played_a_path_card_holds_an_answer(script, holder, answers):
    game = first_turn("woo-8 lunge-punch", "pot-lid strength", "dinner-gong honor")
    game.play(f"target:1 woo-8 {script}")
    assert all(answers & set(world.hands[holder]) for world in sampled_tables(game.seat(0)))


def test_f10_at_step_4_the_attacker_holds_no_answer():
    game = first_turn("woo-8 lunge-punch", "pot-lid").play("target:1 woo-8 lunge-punch pot-lid")
    kinds = game.env.rules.deck.by_id

    def sounds():
        return {
            kinds[card].sound for world in sampled_tables(game.seat(1)) for card in world.hands[0]
        }

    assert sounds() >= {"Cho", "Ka", "Hyah", "Ro", "Na"}
    game.play("pass")
    assert sounds() & {"Cho", "Ka", "Hyah", "Ro", "Na"} == {"Ro", "Na"}


def test_the_only_start_and_the_only_attack_are_found():
    game = first_turn(f"go hit {NOISE}", f"lid vow {NOISE}", deck_file=NEEDLES).play("target:1")
    worlds = sampled_tables(game.seat(1), 50)
    assert all({"go", "hit"} < set(world.hands[0]) for world in worlds)
    assert len({world.hands[0] for world in worlds}) > 1
    assert all_cards(worlds[0]) == sorted(game.env.rules.cards)


def test_the_only_block_is_found():
    game = first_turn(f"go hit {NOISE}", f"lid vow {NOISE}", deck_file=NEEDLES)
    game.play("target:1 go hit vow")
    assert all("lid" in world.hands[1] for world in sampled_tables(game.seat(0), 50))


def test_the_only_cards_that_are_no_answer_are_found():
    haystack = deck("go,start,Go,4,1,0,0,,", "hit,attack,Ha,100,1,0,0,,", "lid,block,W,1,0,0,0,Ha,")
    game = first_turn("go go go go hit", "lid hit hit hit hit", deck_file=haystack)
    game.play("target:1 go hit lid pass")
    assert {world.hands[0] for world in sampled_tables(game.seat(1), 50)} == {("go", "go", "go")}


def test_f3_after_a_reshuffle_the_pile_holds_only_what_went_into_it():
    game = first_turn("honor", "wisdom", "justice")
    while game.view().pile_size > 0:
        game.rest()
    went_in = Counter(game.view().discards)
    mover, _ = game.asked
    went_in[min(game.play("pass").legal)] += 1
    game.play(min(game.legal))
    assert game.view().pile_size == went_in.total() - 2

    onlooker = sampled_tables(game.seat((mover + 1) % 3))
    assert all(Counter(world.pile) <= went_in for world in onlooker)
    assert len({tuple(sorted(world.pile)) for world in onlooker}) > 20
    # The player who drew knows which two cards are missing.
    pile = sorted(game.env.reveal().pile)
    assert all(sorted(world.pile) == pile for world in sampled_tables(game.seat(mover)))


def test_f3_and_f7_together_leave_one_place_for_the_only_start():
    small = deck("go,start,Go,1,1,0,0,,", "hit,attack,Ha,1,1,0,0,,", "gong,interrupt,Ah,11,0,0,0,,")
    game = first_turn(f"go hit {NOISE}", f"gong gong {NOISE}", deck_file=small, hand_limit=5)
    game.play("pass gong gong, pass gong gong")
    assert game.view().reshuffled
    for world in sampled_tables(game.play("target:1").seat(1)):
        assert (world.hands[0], set(world.pile)) == (("go", *NOISE.split(), "hit"), {"gong"})


def test_f4_a_gift_stays_where_its_giver_knows_it_and_others_forget_it():
    game = first_turn("woo-8 flaming-wok flaming-wok honor wisdom", "justice", "dinner-gong")
    game.play("target:1 woo-8 dinner-gong pass pass")
    (gift,) = game.view(0).known[1]
    assert all(gift in world.hands[1] for world in sampled_tables(game.seat(0)))
    assert not all(gift in world.hands[1] for world in sampled_tables(game.seat(2)))
    assert game.seat(2).sample_world(0).seat("player_0").view.known == ((), (), ())
    assert game.seat(1).sample_world(0).seat("player_0").view.known == ((), (gift,), ())


def test_the_toss_for_the_first_turn_is_fresh():
    game = KungFood("honor", "wisdom", "justice").play("pass pass")
    seat, first = game.seat(2), set()
    for seed in range(20):
        game.env = seat.sample_world(seed)
        first.add(game.play("pass").asked[0])
    assert first == {0, 1, 2}
