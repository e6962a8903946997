"""A mistake gets one error that names it, and changes no game."""

import dataclasses
import re

import numpy as np
import pytest

from cardtable.core.options import IntRange
from tests.playing import dealt, legal_actions, play


def an_illegal_action(env):
    return max(set(range(len(env.action_names))) - set(legal_actions(env)))


def test_an_unknown_option_lists_the_known_ones(game):
    with pytest.raises(ValueError, match=r"no option 'players'; it has num_players, max_turns"):
        game.make_env(players=3)


@pytest.mark.parametrize("value", [2.0, float("nan"), [], b"win"], ids=repr)
def test_every_option_refuses_a_value_of_the_wrong_type(game, value):
    names = [field.name for field in dataclasses.fields(game.rules)]
    for name in [*names, "render_mode", "illegal_action"]:
        with pytest.raises(ValueError, match=f"^{name} must be .*, not {re.escape(repr(value))}$"):
            game.make_env(**{name: value})


def test_every_number_is_held_to_its_range(game):
    for field in dataclasses.fields(game.rules):
        if isinstance(admits := field.metadata["admits"], IntRange):
            for value in (admits.low - 1, admits.high + 1, True, "4"):
                with pytest.raises(ValueError, match=f"^{field.name} must be a whole number from"):
                    game.make_env(**{field.name: value})


def test_a_wrong_word_lists_the_right_ones(game):
    with pytest.raises(ValueError, match=r"^reward must be 'win' or 'score', not 'Win'$"):
        game.make_env(reward="Win")


def test_rules_are_frozen_values(game):
    rules = game.rules(num_players=np.int64(3))
    assert {rules} == {game.rules(**rules.options())} != {game.rules()}
    with pytest.raises(dataclasses.FrozenInstanceError):
        rules.num_players = 2


def test_an_illegal_action_names_itself_and_the_legal_ones(game):
    env = play(dealt(game), 9)
    before, action = env.reveal(), an_illegal_action(env)
    with pytest.raises(ValueError, match="is not legal") as error:
        env.step(action)
    for named in (action, *legal_actions(env)):
        assert f"{env.action_names[named]} ({named})" in str(error.value)
    assert env.reveal() == before


def test_first_legal_plays_the_lowest_legal_action_and_counts_it(game):
    env, careful = dealt(game, illegal_action="first_legal"), dealt(game)
    env.step(an_illegal_action(env))
    careful.step(min(legal_actions(careful)))
    assert env.reveal() == careful.reveal()
    assert [info["illegal_actions"] for info in env.infos.values()] == [1, 0, 0, 0]


@pytest.mark.parametrize("mode", ["raise", "first_legal"])
@pytest.mark.parametrize(
    "action", [-1, 256, 2**70, 1.0, True, np.True_, None, "pass", [1], np.array([1])], ids=repr
)
def test_what_is_not_an_action_is_always_refused(game, mode, action):
    env = dealt(game, illegal_action=mode)
    with pytest.raises(ValueError, match=f"^{re.escape(repr(action))} is not an action"):
        env.step(action)
    assert env.reveal() == dealt(game).reveal()


@pytest.mark.parametrize("wrap", [np.int8, np.uint64, np.array])
def test_numpy_actions_are_actions(game, wrap):
    env = dealt(game)
    action = legal_actions(env)[-1]
    env.step(wrap(action))
    assert env.history == [action]


@pytest.mark.parametrize("seed", [-1, 2**64, 1.5, "7", True])
def test_a_bad_seed(game, seed):
    env = play(dealt(game), 5)
    before, seat = env.reveal(), env.seat("player_0")
    for use in (env.reset, seat.sample_world, lambda seed: game.make_batch(1, seed)):
        with pytest.raises(ValueError, match=r"^seed must be a whole number from 0 to 2"):
            use(seed)
    assert env.reveal() == before


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda cards: cards[1:], "whole deck .*: missing {0}$"),
        (lambda cards: [], "whole deck .*: missing {0}, .* and more$"),
        (lambda cards: [*cards, cards[0]], "whole deck .*: too many of {0}$"),
        (lambda cards: [cards[1], *cards[1:]], "missing {0}; too many of {1}$"),
        (lambda cards: ["ZZ", *cards[1:]], "holds 'ZZ', which is not a card"),
        (lambda cards: [0, *cards[1:]], "holds 0, which is not a card"),
        (" ".join, "must be a list"),
        (set, "must be a list"),
    ],
)
def test_anything_but_the_whole_deck(game, spoil, message):
    env = play(dealt(game), 5)
    before, cards = env.reveal(), list(env.rules.cards)
    with pytest.raises(ValueError, match=message.format(*cards)):
        env.reset(options={"deck": spoil(cards)})
    assert env.reveal() == before
    env.reset()
    untroubled = dealt(game)
    untroubled.reset()
    assert env.reveal() == untroubled.reveal()


@pytest.mark.parametrize("method", ["observe", "seat", "full_observation"])
def test_an_unknown_agent(game, method):
    with pytest.raises(ValueError, match="there is no agent 'player_4'"):
        getattr(dealt(game), method)("player_4")


def test_a_game_must_be_dealt_first(game):
    env = game.make_env()
    for use in (env.last, env.reveal, env.state, lambda: env.step(0), lambda: env.seat("player_0")):
        with pytest.raises(RuntimeError, match=r"call reset\(\) first"):
            use()


def test_a_game_that_is_over_takes_no_action(game):
    env = play(dealt(game, max_turns=1))
    with pytest.raises(ValueError, match="the only action is None, not 0"):
        env.step(0)
    for _ in env.agent_iter():
        env.step(None)
    for use in (lambda: env.step(None), env.last):
        with pytest.raises(RuntimeError, match=r"the game is over: call reset\(\)"):
            use()
