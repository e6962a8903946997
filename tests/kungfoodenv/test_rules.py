"""The rules of Kung Food, F1 to F15.

The cards that these hands turn on:

    id               type    sound  value  resolve  opportunity  compatible
    woo-1            start              1        1           -3
    woo-8            start              8        3            3
    lunge-punch      attack  Cho        8       -1            2  Ka Ro
    short-fist       attack  Ka         3        2           -2  Ka Ro
    potato-masher    attack  Ro         5        0            0  Ro Na
    noodle-whip      attack  Na         7        0            2  Cho Ro
    pot-lid          block              0        1            0  Cho Ka Hyah
    popcorn-hop      block              0        1            0  Ro Na Hyah
"""

from collections import Counter

import pytest

from kungfoodenv import kungfood_v0
from tests.kungfoodenv.table import KungFood, deck, first_turn

PUNCH = "target:1 woo-8 lunge-punch"
SMALL_DECK = deck("go,start,Go,6,1,0,0,,", "hit,attack,Ha,5,1,3,3,,")

# Cards and seats


def test_f1_the_deck():
    rules = kungfood_v0.Rules()
    types = Counter(rules.deck.by_id[card].type for card in rules.cards)
    assert types == {"start": 12, "attack": 48, "block": 24, "interrupt": 12, "path": 7}
    punch = rules.deck.by_id["lunge-punch"]
    assert (punch.name, punch.sound, punch.compatible) == ("Lunge Punch", "Cho", ("Ka", "Ro"))
    assert (punch.count, punch.value, punch.resolve, punch.opportunity) == (3, 8, -1, 2)


def test_f1_a_users_deck_makes_the_actions_and_is_kept(tmp_path):
    path = tmp_path / "deck.csv"
    path.write_text(SMALL_DECK["csv"])
    env = kungfood_v0.env(num_players=2, deck_file=path)
    path.unlink()
    env.reset(seed=0)
    assert env.action_names == ("pass", "card:go", "card:hit", "target:1", "say:Ha")
    assert env.reveal().pile_size == 1


def test_f1_a_deck_needs_five_cards_for_each_player():
    with pytest.raises(ValueError, match="11 cards, and num_players=3 needs at least 15"):
        kungfood_v0.env(num_players=3, deck_file=SMALL_DECK)


@pytest.mark.parametrize("players", range(2, 9))
def test_f2_each_seat_gets_five_cards_from_the_front(players):
    env = kungfood_v0.env(num_players=players)
    order = env.rules.cards[::-1]
    env.reset(seed=0, options={"deck": order})
    table = env.reveal()
    assert table.hands == tuple(tuple(sorted(order[5 * s : 5 * s + 5])) for s in range(players))
    assert (table.pile, table.ki) == (order[5 * players :], (30,) * players)


def test_f2_starting_ki():
    assert KungFood("", "", starting_ki=1000).view().ki == (1000, 1000)


def test_f3_the_discards_are_shuffled_only_when_a_card_must_be_drawn():
    twelve = deck("go,start,Go,7,1,0,0,,", "hit,attack,Ha,5,1,0,0,,")
    game = first_turn("hit hit hit hit hit", "", deck_file=twelve).play("pass hit")
    assert (game.view().pile_size, game.view().discards) == (0, ("hit",))
    game.play("pass go")
    assert (game.view(1).hand, game.view().discards) == (("go",) * 5 + ("hit",), ())


def test_f3_with_both_piles_empty_nothing_is_drawn():
    game = first_turn("go hit hit hit hit", "hit", deck_file=SMALL_DECK)
    game.play("target:1 go hit pass pass")
    assert (game.view().hand_sizes, game.view().discards) == ((4, 5), ("go", "hit"))


def test_f4_a_player_sees_their_own_hand_and_what_is_public():
    game = first_turn("woo-8 lunge-punch", "pot-lid honor wisdom justice advantage")
    view = game.play("target:1 woo-8").view(1)
    assert view.hand == ("advantage", "honor", "justice", "pot-lid", "wisdom")
    assert (view.hand_sizes, view.table, view.known) == ((5, 4), ("woo-8",), ((), ()))
    assert (view.hands, view.pile) == (None, None)


GIFT_DECK = deck(
    "go,start,Go,20,1,0,0,,",
    "jab,attack,Ha,9,1,0,0,,",
    "kick,attack,Ha,9,1,0,0,,",
    "gong,interrupt,Ah,9,0,0,0,,",
)
INTERRUPTED = "go gong, pass pass"


def after_a_gift(receiver, seed=0):
    """Seat 0 has given a jab to seat 1, and it is the turn of seat 1."""
    hands = "go jab jab jab jab", receiver, "gong gong gong gong gong"
    game = first_turn(*hands, pile="gong gong gong gong", deck_file=GIFT_DECK, seed=seed)
    return game.play(f"target:1 {INTERRUPTED}").play("pass jab")


def test_f4_only_the_giver_knows_where_a_gift_is():
    game = after_a_gift("go go go go go")
    assert game.view(0).known == ((), ("jab",), ())
    assert game.view(1).known == game.view(2).known == ((), (), ())


@pytest.mark.parametrize(
    ("script", "known"), [("pass go", ("jab",)), ("pass jab", ()), ("target:1 go pass jab", ())]
)
def test_f4_a_copy_that_is_played_or_discarded_ends_the_knowledge(script, known):
    assert after_a_gift("go go go go jab").play(script).view(0).known[1] == known


def test_f4_a_gift_back_ends_the_knowledge_only_if_it_is_that_card():
    results = set()
    for seed in range(12):
        game = after_a_gift("go kick kick kick jab", seed).play(f"target:2 {INTERRUPTED}")
        results.add((game.view(1).known[2], game.view(0).known[1]))
    assert results == {(("jab",), ()), (("kick",), ("jab",))}


def test_f4_a_gift_to_a_third_player_ends_all_knowledge():
    for seed in range(6):
        game = after_a_gift("go kick kick kick kick", seed).play(f"target:1 {INTERRUPTED}")
        assert game.view(0).known == ((), (), ())


def test_f5_players_are_asked_even_if_they_have_no_choice():
    game = first_turn("woo-8 lunge-punch", "honor", "wisdom").play("target:1 woo-8")
    questions = []
    while game.question != "turn":
        (answer,) = game.legal
        questions.append(game.asked)
        game.play(answer)
    assert questions == [
        (2, "interrupt"),
        (0, "open"),
        (2, "interrupt"),
        (1, "block"),
        (0, "follow"),
    ]


# Turns


def test_f6_the_highest_sum_of_bids_starts_and_who_passed_may_bid_later():
    game = KungFood("woo-8 pot-lid pot-lid pot-lid fortitude", "kyaa-4 hyuu-5", "")
    assert game.legal == {"pass", "woo-8"}
    assert game.play("woo-8, pass pass pass").asked == (0, "turn")

    game = KungFood("woo-8", "kyaa-4 hyuu-5", "woo-1 honor wisdom justice")
    game.play("woo-8 pass woo-1, pass kyaa-4 pass, pass hyuu-5 pass, pass")
    assert game.asked == (1, "bid")
    view = game.play("pass").view()
    assert (game.asked, view.bids) == ((1, "turn"), (8, 9, 1))
    assert (view.discards, view.hand_sizes) == (("woo-8", "woo-1", "kyaa-4", "hyuu-5"), (4, 3, 4))


@pytest.mark.parametrize(
    ("bidding", "tied"),
    [("pass pass pass", {0, 1, 2}), ("woo-1 hyuu-3 pass, kyaa-2 pass pass, pass", {0, 1})],
)
def test_f6_a_tie_is_settled_at_random(bidding, tied):
    games = (KungFood("woo-1 kyaa-2", "hyuu-3", "honor wisdom justice", seed=s) for s in range(20))
    assert {game.play(bidding).asked[0] for game in games} == tied


@pytest.mark.parametrize(
    ("hand", "legal"),
    [
        ("woo-8 lunge-punch", {"pass", "target:1", "target:2"}),
        ("woo-8 justice", {"pass"}),
        ("lunge-punch fortitude pot-lid pot-lid pot-lid", {"pass"}),
    ],
)
def test_f7_a_fight_needs_a_start_and_an_attack(hand, legal):
    assert first_turn(hand, "honor", "wisdom").legal == legal


def test_f7_the_target_is_counted_from_the_attacker():
    game = first_turn("honor", "woo-8 lunge-punch", "wisdom").rest().play("target:2")
    assert (game.view().attacker, game.view().target) == (1, 0)


def test_f7_resting_discards_one_and_draws_two():
    game = first_turn("woo-8 honor pot-lid pot-lid pot-lid", "", pile="wisdom justice")
    assert game.play("pass").legal == {"woo-8", "honor", "pot-lid"}
    view = game.play("honor").view()
    assert view.hand == ("justice", "pot-lid", "pot-lid", "pot-lid", "wisdom", "woo-8")
    assert (view.discards, view.ki, game.asked) == (("honor",), (30, 30), (1, "turn"))


def test_f7_an_empty_hand_rests_without_a_discard():
    game = KungFood("woo-1 kyaa-2 hyuu-3 kyaa-4 hyuu-5", "", pile="wisdom justice")
    game.play("woo-1 pass kyaa-2 pass hyuu-3 pass kyaa-4 pass hyuu-5 pass pass")
    assert (game.play("pass").view().hand, game.asked) == (("justice", "wisdom"), (1, "turn"))


# A fight


def test_f8_the_attacker_must_play_a_start_and_then_any_attack():
    game = first_turn("woo-1 woo-8 lunge-punch noodle-whip pot-lid", "")
    assert game.play("target:1").legal == {"woo-1", "woo-8"}
    assert game.play("woo-8").legal == {"lunge-punch", "noodle-whip"}


def test_f9_a_chain_follows_the_sounds_and_adds_up_damage():
    game = first_turn("woo-8 lunge-punch short-fist potato-masher noodle-whip", "")
    game.play(f"{PUNCH} pass")
    assert (game.view().damage, game.legal) == (8, {"pass", "short-fist", "potato-masher"})
    game.play("potato-masher pass")
    assert (game.view().damage, game.legal) == (13, {"pass", "noodle-whip"})
    assert game.view().ki == (30, 30)


def test_f9_a_block_must_list_the_sound():
    game = first_turn("woo-8 lunge-punch", "pot-lid popcorn-hop short-fist").play(PUNCH)
    assert (game.asked, game.legal) == ((1, "block"), {"pass", "pot-lid"})


def test_f9_a_charge_makes_one_attack_unblockable():
    game = first_turn("woo-8 lunge-punch short-fist fortitude", "pot-lid")
    game.play("target:1 fortitude woo-8 lunge-punch")
    assert (game.asked, game.view().charges) == ((0, "follow"), (0, 0))
    assert game.play("short-fist").asked == (1, "block")


def test_f9_an_unblockable_attack_can_be_interrupted():
    game = first_turn("woo-8 lunge-punch justice", "honor", "dinner-gong")
    game.play("target:1 woo-8 pass justice lunge-punch")
    assert (game.asked, game.legal) == ((2, "interrupt"), {"pass", "dinner-gong"})


def test_f9_with_explicit_calls_the_right_sound_goes_on():
    game = first_turn("woo-8 lunge-punch", "", explicit_calls=True).play(PUNCH)
    assert game.legal == {"pass", "say:Cho", "say:Ka", "say:Ro", "say:Na", "say:Hyah"}
    assert game.play("say:Cho").asked == (1, "block")


@pytest.mark.parametrize("said", ["say:Cho", "pass"])
def test_f9_any_other_call_ends_the_fight_with_nothing(said):
    game = first_turn("woo-8 lunge-punch short-fist", "", explicit_calls=True)
    view = game.play(f"{PUNCH} say:Cho pass, short-fist {said}").view()
    assert (view.ki, view.hand_sizes, game.asked) == ((30, 30), (2, 5), (1, "turn"))


def test_f10_a_blocked_attack_is_discarded_and_a_window_follows():
    game = first_turn("woo-8 lunge-punch", "pot-lid", "honor")
    view = game.play("target:1 woo-8 pass lunge-punch pass pot-lid").view()
    assert (view.table, view.discards, view.damage) == (("woo-8", "pot-lid"), ("lunge-punch",), 0)
    assert game.asked == (2, "interrupt")


def test_f10_the_attacker_must_answer_and_the_damage_stands():
    game = first_turn("woo-8 lunge-punch potato-masher noodle-whip short-fist", "popcorn-hop")
    game.play(f"{PUNCH} pass, potato-masher popcorn-hop")
    assert (game.asked, game.legal) == ((0, "answer"), {"noodle-whip"})
    assert game.play("noodle-whip pass pass").view().ki == (30, 30 - 8 - 7)


def test_f10_the_target_must_counter_and_the_roles_change():
    game = first_turn("woo-8 lunge-punch potato-masher", "popcorn-hop noodle-whip short-fist")
    assert game.play(f"{PUNCH} pass, potato-masher popcorn-hop").legal == {"pass"}
    assert (game.play("pass").asked, game.legal) == ((1, "counter"), {"noodle-whip"})
    view = game.play("noodle-whip").view()
    assert (view.attacker, view.target, view.damage, game.asked) == (1, 0, 0, (0, "block"))
    view = game.play("pass pass").view()
    assert view.ki == (23, 30)
    # woo-8, lunge-punch, popcorn-hop and noodle-whip pay the roles as they are now.
    assert view.hand_sizes == (2 + (3 + 2 + 0 + 2), 3 + (3 - 1 + 1 + 0))


def test_f10_a_glare_ends_the_fight_with_nothing():
    game = first_turn("woo-8 lunge-punch potato-masher", "popcorn-hop")
    view = game.play(f"{PUNCH} pass, potato-masher popcorn-hop, pass pass").view()
    assert (view.ki, view.hand_sizes, game.asked) == ((30, 30), (2, 4), (1, "turn"))


def test_f11_the_target_loses_ki_and_the_attacker_draws_first():
    game = first_turn(
        "woo-8 lunge-punch pot-lid pot-lid pot-lid", "", pile="honor wisdom justice strength"
    )
    view = game.play(f"{PUNCH} pass pass").view()
    assert (view.ki, view.hand_sizes) == ((30, 22), (3 + (3 - 1), 5 + (3 + 2)))
    assert view.hand == ("honor", "pot-lid", "pot-lid", "pot-lid", "wisdom")
    assert {"justice", "strength"} < set(game.view(1).hand)


def test_f11_a_sum_below_0_draws_nothing():
    game = first_turn("woo-1 short-fist", "").play("target:1 woo-1 short-fist pass pass")
    assert game.view().hand_sizes == (3 + (1 + 2), 5)


def four_players(**options):
    hands = (
        "woo-8 lunge-punch humility short-fist short-fist",
        "dinner-gong pot-lid honor",
        "advantage flour-cloud",
        "stray-trolley",
    )
    return first_turn(*hands, pile="wisdom", **options)


def test_f12_bystanders_are_asked_going_left_from_the_attacker():
    assert four_players().play("target:2 woo-8").passes() == [1, 3]
    assert four_players().play("target:1 woo-8").passes() == [2, 3]


def test_f12_an_interrupt_ends_the_fight_and_the_target_gets_a_gift():
    game = four_players().play("target:2 woo-8 pass pass, lunge-punch pass pass pass")
    game.play("short-fist dinner-gong")
    assert (game.asked, game.legal) == ((0, "humility"), {"pass", "humility"})
    assert (game.play("humility").asked, game.legal) == ((2, "advantage"), {"pass", "advantage"})
    view = game.play("pass").view()
    assert (view.ki, view.hand_sizes) == ((40, 30, 30, 30), (0, 5, 6, 5))
    assert "wisdom" in game.view(1).hand
    assert "short-fist" in game.view(2).hand


def test_f12_the_gift_is_a_random_card():
    games = (four_players(seed=seed) for seed in range(20))
    gifts = {game.play("target:2 woo-8 dinner-gong pass pass").view().known[2] for game in games}
    assert gifts == {("humility",), ("lunge-punch",), ("short-fist",)}


def test_f12_an_empty_hand_gives_nothing():
    game = four_players().play("target:2 woo-8 pass pass, lunge-punch pass pass pass")
    game.play("short-fist pass pass pass, short-fist dinner-gong, humility pass")
    assert game.view().hand_sizes == (0, 5, 5, 5)


def test_f12_with_two_players_there_is_no_window():
    game = first_turn("woo-8 lunge-punch", "dinner-gong").play("target:1 woo-8")
    assert game.asked == (0, "open")


@pytest.mark.parametrize(
    ("script", "path", "then"),
    [
        ("target:1", "fortitude", {"woo-8"}),
        ("target:1 woo-8", "honor", {"dinner-gong"}),
        ("target:1 woo-8 pass", "justice", {"lunge-punch", "short-fist"}),
        ("target:1 woo-8 pass lunge-punch pass", "strength", {"pot-lid"}),
        ("target:1 woo-8 pass lunge-punch pass pass", "justice", {"short-fist"}),
    ],
)
def test_f13_a_path_card_gives_ki_and_a_charge_and_forbids_a_pass(script, path, then):
    hands = (
        "woo-8 lunge-punch short-fist fortitude justice",
        "pot-lid strength",
        "dinner-gong honor",
    )
    game = first_turn(*hands).play(script)
    asked = game.asked
    view = game.play(path).view(asked[0])
    assert (view.ki[0], view.charges[0], game.asked, game.legal) == (40, 1, asked, then)


def test_f13_a_path_card_needs_a_legal_answer_of_its_type():
    game = first_turn("woo-8 lunge-punch noodle-whip justice", "popcorn-hop strength", "honor")
    game.play("target:1 woo-8")
    assert game.legal == {"pass"}
    assert game.play("pass lunge-punch pass").legal == {"pass"}
    assert game.play("pass").legal == {"pass"}


@pytest.mark.parametrize(("held", "answer"), [("short-fist", "short-fist"), ("", "pass")])
def test_f13_wisdom_is_played_when_blocked_with_or_without_an_attack(held, answer):
    game = first_turn(f"woo-8 lunge-punch wisdom {held}", "pot-lid").play(f"{PUNCH} pot-lid")
    assert game.legal == {"wisdom", answer}
    assert (game.play("wisdom").asked, game.legal) == ((0, "answer"), {answer})


def test_f13_wisdom_is_not_for_the_counter():
    game = first_turn("woo-8 lunge-punch", "pot-lid wisdom").play(f"{PUNCH} pot-lid pass")
    assert game.legal == {"pass"}


def test_f13_charges_last_beyond_the_fight():
    game = four_players().play("target:2 woo-8 honor dinner-gong humility advantage")
    assert (game.view().ki, game.view().charges) == ((40, 40, 40, 30), (1, 1, 1, 0))
    assert game.asked == (2, "turn")


def test_f13_charges_add_up():
    game = first_turn("woo-8 lunge-punch short-fist fortitude justice", "pot-lid")
    assert game.play("target:1 fortitude woo-8 justice").view().charges == (2, 0)
    assert game.play("lunge-punch short-fist").asked == (0, "follow")


@pytest.mark.parametrize(
    ("recycle", "gone", "discards"), [(False, ("fortitude",), ()), (True, (), ("fortitude",))]
)
def test_f13_recycle_paths(recycle, gone, discards):
    game = first_turn("woo-8 lunge-punch fortitude", "", recycle_paths=recycle)
    view = game.play("target:1 fortitude").view()
    assert (view.gone, view.discards, view.table) == (gone, discards, ())


# After a turn


def test_f14_the_table_is_discarded_in_the_order_played():
    game = first_turn("woo-8 lunge-punch short-fist", "pot-lid")
    view = game.play(f"{PUNCH} pot-lid short-fist pass pass").view()
    assert (view.table, view.discards) == ((), ("lunge-punch", "woo-8", "pot-lid", "short-fist"))


def test_f14_hands_are_cut_to_the_limit_starting_with_the_mover():
    game = first_turn("woo-8 lunge-punch", "honor", "wisdom", hand_limit=4).play("pass woo-8")
    seats = []
    while game.question == "discard":
        assert game.legal == set(game.view(game.asked[0]).hand)
        seats.append(game.asked[0])
        game.play(min(game.legal))
    assert (seats, game.view().hand_sizes) == ([0, 0, 1, 2], (4, 4, 4))


def test_f14_the_hand_limit_is_12():
    game = first_turn("", "").rest(14)
    assert game.view().hand_sizes == (12, 12)
    assert game.rest().view().hand_sizes == (12, 12)


@pytest.mark.parametrize(
    ("script", "next_seat"),
    [
        pytest.param("pass woo-8", 1, id="rester"),
        pytest.param("target:2 woo-8 pass lunge-punch pass pass pass", 1, id="attacker"),
        pytest.param("target:2 woo-8 dinner-gong pass pass", 2, id="interrupter"),
        pytest.param(
            "target:2 woo-8 pass lunge-punch pass pot-lid pass, pass short-fist pass pass pass",
            0,
            id="the last attacker",
        ),
    ],
)
def test_f14_the_next_turn_is_to_the_left_of(script, next_seat):
    game = first_turn("woo-8 lunge-punch", "dinner-gong", "pot-lid short-fist")
    assert game.play(script).asked == (next_seat, "turn")


@pytest.mark.parametrize("ki", [8, 5])
def test_f15_a_knockout_ends_the_game_before_any_card_moves(ki):
    game = first_turn("woo-8 lunge-punch", "", starting_ki=ki).play(f"{PUNCH} pass pass")
    assert game.env.outcome == ((0,), (ki, ki - 8), "knockout")
    assert (game.view().hand_sizes, game.view().table) == ((3, 5), ("woo-8", "lunge-punch"))


def test_f15_the_most_ki_wins_and_ties_share():
    game = first_turn("woo-8 lunge-punch", "honor", "wisdom", starting_ki=8)
    game.play("target:1 woo-8 pass lunge-punch pass pass pass")
    assert game.env.outcome == ((0, 2), (8, 0, 8), "knockout")
    assert game.rewards == [0.25, -0.5, 0.25]


def test_f15_a_path_card_that_costs_ki_can_end_the_game():
    cursed = deck("go,start,Go,9,1,0,0,,", "hit,attack,Ha,1,1,0,0,,", "vow,path,,1,-30,0,0,,start")
    game = first_turn("hit vow", "", deck_file=cursed).play("target:1 vow")
    assert game.env.outcome == ((1,), (0, 30), "knockout")


@pytest.mark.parametrize(("max_turns", "turns"), [(3, 3), (None, 100)])
def test_f15_the_turn_limit_ends_an_episode_by_termination(max_turns, turns):
    game = first_turn("", "", max_turns=max_turns).rest(turns - 1)
    assert game.env.outcome is None
    assert game.rest().env.outcome == ((0, 1), (30, 30), "turn_limit")
    assert game.rewards == [0, 0]
    assert all(game.env.terminations.values())
    assert not any(game.env.truncations.values())


def test_f15_the_last_turn_is_cleared_up_first():
    game = first_turn("woo-8", "", max_turns=1, hand_limit=5).play("pass woo-8")
    assert game.asked == (0, "discard")


def test_f16_a_knockout_with_one_player_at_the_top_is_won_outright():
    game = first_turn("woo-8 lunge-punch fortitude", "honor", "", starting_ki=8, victory="outright")
    game.play("target:1 fortitude woo-8 pass lunge-punch pass pass")
    assert game.env.outcome == ((0,), (18, 0, 8), "knockout")
    assert game.rewards == [1, -0.5, -0.5]


def test_f16_nobody_wins_a_tie_and_all_get_a_losers_reward():
    game = first_turn("woo-8 lunge-punch", "honor", "wisdom", starting_ki=8, victory="outright")
    game.play("target:1 woo-8 pass lunge-punch pass pass pass")
    assert game.env.outcome == ((), (8, 0, 8), "knockout")
    assert game.rewards == [-0.5, -0.5, -0.5]
    assert all(game.env.terminations.values())


@pytest.mark.parametrize(("reward", "paid"), [("win", [-1, -1]), ("score", [8 / 30, -8 / 30])])
def test_f16_nobody_wins_at_the_turn_limit_even_with_a_lead(reward, paid):
    game = first_turn("woo-8 lunge-punch", "", max_turns=1, victory="outright", reward=reward)
    assert game.play(f"{PUNCH} pass pass").env.outcome == ((), (30, 22), "turn_limit")
    assert game.rewards == pytest.approx(paid)


def test_reward_score_is_the_lead_in_ki():
    game = first_turn(
        "woo-8 lunge-punch", "honor", "wisdom", starting_ki=20, max_turns=1, reward="score"
    )
    game.play("target:1 woo-8 pass lunge-punch pass pass pass")
    assert game.rewards == pytest.approx([4 / 20, -8 / 20, 4 / 20])
