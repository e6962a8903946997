"""What the vector says of a game of Kung Food."""

import numpy as np
from hypothesis import given

import kungfoodenv
from cardtable.layout import numbers
from kungfoodenv.deck.cards import MAX_CARDS
from kungfoodenv.engine.observation import add_up_bytes
from tests.kungfoodenv.table import LARGEST_DECK, deck, first_turn
from tests.playing import SEEDS, any_options, dealt, play, questions
from tests.table import sections


def assert_agrees_with_the_view(env, agent):
    view, seen = env.seat(agent).view, sections(env, agent)

    def counts(cards):
        return [cards.count(card) for card in env.rules.deck.ids]

    assert seen["hands"][0].tolist() == counts(view.hand)
    assert not seen["hands"][1:].any()
    assert seen["known"][1:].tolist() == [counts(gifts) for gifts in view.known[1:]]
    assert seen["last_played"].tolist() == counts(view.table[-1:])
    for name in ("table", "discards", "gone", "reshuffled"):
        assert seen[name].tolist() == counts(getattr(view, name))
    for name in ("hand_sizes", "ki", "charges", "bids"):
        assert tuple(numbers(seen[name])) == getattr(view, name)
    for name in ("damage", "pile_size", "turn"):
        assert numbers(seen[name]) == getattr(view, name)
    for name in ("unblockable", "obliged", "passes"):
        assert seen[name] == getattr(view, name)
    roles = [getattr(view, role) for role in env.layout["roles"].columns]
    assert seen["roles"].tolist() == [[s == r for r in roles] for s in range(len(view.ki))]
    assert env.layout["question"].columns[seen["question"].argmax()] == view.question


@given(options=any_options(kungfoodenv.GAME), seed=SEEDS)
def test_the_vector_agrees_with_the_view(options, seed):
    env = dealt(kungfoodenv.GAME, seed, **options)
    for step, _ in enumerate(questions(env, seed)):
        if step % 3 == 0:
            assert_agrees_with_the_view(env, env.possible_agents[step // 3 % env.num_agents])


def test_a_player_off_turn_sees_their_own_hand_and_the_others_are_masked_whole():
    env = first_turn("woo-8 lunge-punch", "honor", "wisdom").env
    held = sections(env, "player_1")["hands"]
    assert held[:, env.rules.deck.ids.index("honor")].tolist() == [1, 0, 0]
    assert held.sum(axis=1).tolist() == [5, 0, 0]
    assert sections(env, "player_1", "observation_mask")["hands"].mean(axis=1).tolist() == [1, 0, 0]


def test_the_largest_deck_overflows_nothing():
    game = first_turn("go hit-0 hit-1 hit-2", "lid", deck_file=LARGEST_DECK, starting_ki=1000)
    game.play("target:1 go hit-0 lid hit-1 pass hit-2 pass")
    assert numbers(sections(game.env, "player_0")["damage"]) == 200
    game.play("pass")
    assert (game.view().ki, game.view().hand_sizes) == ((1000, 800), (1, 4 + 200))
    for agent in game.env.agents:
        assert_agrees_with_the_view(game.env, agent)
        assert game.env.state_space.contains(game.env.full_observation(agent))


def test_running_totals_reach_the_largest_deck():
    flags = (np.arange(256) < MAX_CARDS).astype(np.uint8)
    totals = flags.copy()
    add_up_bytes(totals.view(np.uint64))
    assert totals.tolist() == flags.cumsum().tolist()


def test_a_game_ends_though_both_piles_are_empty():
    ten_cards = deck("go,start,Go,5,1,9,9,,", "hit,attack,Ha,5,0,9,9,Ha,")
    env = play(dealt(kungfoodenv.GAME, num_players=2, max_turns=300, deck_file=ten_cards))
    assert env.outcome.ended_by == "turn_limit"
    assert numbers(sections(env, "player_0")["turn"]) == 300
