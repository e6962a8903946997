"""The engine plays as a second implementation of the rules does, question for question."""

import random
from collections import Counter

import pytest

from kungfoodenv import kungfood_v0, kungfood_v1
from kungfoodenv.deck.cards import Trigger
from tests.kungfoodenv.reference import Reference
from tests.playing import choose, dealt, legal_actions

GAMES = 120


def random_options(rng):
    return {
        "num_players": rng.randint(2, 8),
        "victory": rng.choice(["lead", "outright"]),
        "max_turns": rng.choice([8, 40, 100]),
        "hand_limit": rng.choice([4, 12, 12, 50]),
        "explicit_calls": rng.random() < 0.1,
        "recycle_paths": rng.random() < 0.3,
        "reward": rng.choice(["win", "win", "score"]),
        **rng.choice([{}, {"starting_ki": 4}]),
    }


def assert_same_table(reference, table):
    if reference.shuffled:
        assert sorted(reference.pile) == sorted(table.pile)
        reference.pile, reference.shuffled = list(table.pile), False
    assert tuple(tuple(sorted(hand)) for hand in reference.hands) == table.hands
    for name in ("pile", "discards", "table", "gone", "ki", "charges"):
        assert tuple(getattr(reference, name)) == getattr(table, name), name


def play_both(env, rng):
    """Plays one game at random, and returns the reference that kept step with it."""
    table = env.reveal()
    reference = Reference(env.rules, [*sum(table.hands, ()), *table.pile])
    run = reference.run()
    seat, legal = next(run)
    while env.outcome is None:
        assert env.agent_selection == f"player_{seat}"
        assert {env.action_names[action] for action in legal_actions(env)} == legal
        gifts = (reference.known[seat, other].elements() for other in reference.round_from(seat))
        assert env.seat(env.agent_selection).view.known == tuple(map(tuple, map(sorted, gifts)))
        action = choose(env, rng)
        env.step(action)
        reference.after = env.reveal()
        seat, legal = run.send(env.action_names[action])
        assert_same_table(reference, reference.after)
    assert env.outcome == reference.outcome
    assert list(env.rewards.values()) == pytest.approx(reference.rewards(), abs=1e-6)
    return reference


def test_random_games_of_both_versions_and_both_victories():
    rng, seen = random.Random(0), Counter()
    for seed in range(GAMES):
        game = (kungfood_v0, kungfood_v1)[seed % 2].GAME
        seen += play_both(dealt(game, seed, **random_options(rng)), rng).seen
    endings = {
        (victory, ended_by, top)
        for victory in ("lead", "outright")
        for ended_by in ("knockout", "turn_limit")
        for top in ("lead", "tie")
    }
    paths = {trigger.name.lower() for trigger in Trigger}
    assert set(seen) == {*endings, *paths, "reshuffle", "gift", "counter", "glare"}
