"""No seat can tell apart two games that differ only in cards it has not seen."""

import random

from hypothesis import given
from hypothesis import strategies as st

from cardtable.core.registry import find
from tests.playing import SEEDS, all_cards, any_options, dealt, play, questions
from tests.twins import assert_no_leak, twin_of


@given(data=st.data(), seed=SEEDS)
def test_twins_look_the_same(game, data, seed):
    env = dealt(game, seed, **data.draw(any_options(game)))
    rng = random.Random(seed)
    for step, _ in enumerate(questions(env, seed)):
        if step % 25 == 1:
            assert_no_leak(env, rng.randrange(env.num_agents), step)
    assert_no_leak(env, 0)


def test_twins_look_the_same_after_reshuffles(game):
    reshuffles = 0
    for seed in range(3):
        env = dealt(find(f"{game.name}-v0"), seed, num_players=6, max_turns=150)  # games are long
        pile_size, since = env.reveal().pile_size, None
        for step, _ in enumerate(questions(env, seed)):
            if pile_size < (pile_size := env.reveal().pile_size):
                reshuffles, since = reshuffles + 1, step
            if since is not None and step - since in (0, 5, 20, 60):
                assert_no_leak(env, step % 6, step)
    assert reshuffles >= 6


def test_a_twin_is_another_deal_of_the_same_cards(game):
    env = play(dealt(game), 30)
    table, other = env.reveal(), twin_of(env, 0, random.Random(0)).reveal()
    assert table.pile != other.pile
    assert all_cards(table) == all_cards(other)
