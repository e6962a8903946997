"""`agents.Policy`, and the probabilities of networks."""

import contextlib
import pickle
import threading

import gymnasium
import numpy as np
import pytest

import agents
import kabooenv
from agents.bot import every_seat
from agents.match import win_rate
from agents.policy import PolicyError, recurrent
from agents.registry import weights_path
from cardtable.core.state_array import StateArray
from kungfoodenv import kungfood_v0, kungfood_v1
from kungfoodenv.deck_file import to_csv
from tests.playing import dealt

BOTH = {"observation": "float", "actions": "sensible"}
RAW = {"observation": "raw", "actions": "legal"}
RULES = kabooenv.Rules(num_players=2, max_turns=8)
HEADER, *ROWS = to_csv(kungfood_v1.Rules().deck).splitlines()
SORTED_DECK = {"csv": "\n".join([HEADER, *sorted(ROWS)])}


def leaning(observations, masks):
    """Depends on the whole of its own row, and on no other."""
    weights = masks * (
        1 + (np.abs(observations).sum(axis=1, keepdims=True) * np.arange(masks.shape[1])) % 3
    )
    return weights / weights.sum(axis=1, keepdims=True)


def counting(observations, masks, state):
    return masks * (1 + (state * np.arange(masks.shape[1])) % 5), state + 1


POLICIES = {
    "plain": agents.Policy(leaning, **BOTH),
    "recurrent": agents.Policy(counting, **RAW, state_size=1),
    "from memory": agents.Policy(leaning, **RAW, memory="none"),
}


@pytest.mark.parametrize("name", POLICIES)
def test_games_do_not_depend_on_the_batching(name):
    def played(bot, seeds):
        states = StateArray.dealt(RULES, seeds)
        bot.play_seats(states, every_seat(len(seeds)), seeds, np.zeros((len(seeds), 2), np.float32))
        assert states.over.all()
        return states.games.tobytes()

    bot, seeds = agents.load(POLICIES[name], RULES), np.arange(12, dtype=np.uint64)
    assert played(bot, seeds) == b"".join(played(bot, part) for part in np.split(seeds, [1, 5]))


@pytest.mark.parametrize("shown", [RAW, BOTH, RAW | {"memory": "none"}], ids=str)
def test_it_is_shown_what_its_environment_shows(shown):
    calls = []

    def noting(observations, masks):
        calls.append((observations, masks.copy()))
        return masks

    batch = kabooenv.batch(16, 0, num_players=2, max_turns=6, **shown)
    bot = agents.load(agents.Policy(noting, **shown), batch.rules)
    for _ in range(40):
        asked, actions = (
            batch.action_mask.sum(axis=1) > ("memory" not in shown),
            bot.act_batch(batch),
        )
        if asked.any():
            observations, masks = calls.pop()
            assert np.array_equal(observations, batch.observation[asked])
            assert np.array_equal(masks, batch.action_mask[asked])
        assert not calls
        batch.step(actions)


def test_it_draws_by_its_probabilities(game):
    batch = game.make_batch(4000, 0, num_players=2)
    batch.step(batch.random_actions())
    for name in (POLICIES["plain"], "ppo@3", "ppo", "random", "heuristic"):
        bot = agents.load(name, batch.rules)
        chances, actions = bot.probabilities(batch), bot.act_batch(batch)
        assert chances.sum(axis=1) == pytest.approx(1)
        assert chances[range(4000), actions].all()
        drawn = np.bincount(actions, minlength=chances.shape[1]) / 4000
        assert drawn == pytest.approx(chances.mean(axis=0), abs=0.025)
        assert (chances.max(axis=1).mean() < 1) == (name not in ("ppo", "heuristic"))
        env = dealt(game, int(batch.seeds[7]), num_players=2)
        env.step(int(batch.states.games["recent_actions"][7, 0]))
        assert bot.probabilities(env.seat(env.agent_selection)) == pytest.approx(chances[7])


def test_a_temperature_follows_any_network():
    path = weights_path("ppo", RULES)
    assert agents.load("ppo@0.5", RULES).name == "ppo-v1@0.5"
    assert agents.load(f"{path}@0.5", RULES).arguments[1] == 0.5
    assert weights_path(f"{path}@0.5", RULES) == weights_path("ppo@1", RULES) == path
    for wrong in ("hot", "-1", "nan", "inf", ""):
        with pytest.raises(ValueError, match="temperature of ppo-v1 must be"):
            agents.load(f"ppo@{wrong}", RULES)
    with pytest.raises(ValueError, match="search-v1 has no probabilities"):
        agents.load("search", RULES).probabilities(kabooenv.batch(1, **RULES.options()))


def test_each_seat_of_each_game_has_its_own_state_from_zeros():
    (bot, states), env = counted_calls(), kabooenv.env(**RULES.options())
    for _ in range(2):
        env.reset(seed=0)
        choices = {"player_0": 0, "player_1": 0}
        while env.outcome is None:
            seat = env.seat(agent := env.agent_selection)
            bot.probabilities(seat)  # which must not move the state on
            env.step(bot.act(seat))
            if len(seat.legal_actions) > 1:
                assert states[-1] == [choices[agent]]
                choices[agent] += 1
        assert min(choices.values()) > 3


@pytest.mark.parametrize("name", POLICIES)
def test_it_is_an_opponent_that_is_called_on_whole_batches_and_repeats(name):
    policy, sizes = POLICIES[name], []

    def noting(*arrays):
        sizes.append(len(arrays[0]))
        return policy.function(*arrays)

    def play(env):
        seen = [env.reset(seed=0)[0]]
        return np.array(seen + [env.step(env.action_masks().argmax(axis=1))[0] for _ in range(25)])

    noted = agents.Policy(**vars(policy) | {"function": noting})
    env = gymnasium.make_vec("cardtable/Kaboo-v0", 64, opponents=noted, **RAW, **RULES.options())
    assert np.array_equal(play(env), play(env))
    assert max(sizes) > 16
    assert np.mean(sizes) > 8


def test_it_is_found_by_name_and_can_be_pickled_and_rated():
    bot = agents.load(f"{__name__}:named", RULES)
    assert (bot.name, agents.load(POLICIES["plain"], RULES).name) == ("mine", "leaning")
    rate = win_rate(pickle.loads(pickle.dumps(bot)), "random", 200, 0)
    assert rate.mean - rate.margin > 0.7  # the sensible mask alone beats random taps


named = agents.Policy(leaning, name="mine", **BOTH)
RELEASE = threading.Event()


def raises(observations, masks):
    raise KeyError("layer")


def spoils_the_mask(observations, masks):
    masks[:] = True
    return masks


@pytest.mark.parametrize(
    ("function", "message", "rows"),
    [
        (
            lambda seen, masks: masks.argmax(axis=1),
            r"of shape \(3, 23\), not int64 of shape \(3,\)",
            3,
        ),
        (lambda seen, masks: None, "not NoneType", 3),
        (lambda seen, masks: masks * np.array([[1], [np.nan], [1]]), "NaN", 1),
        (lambda seen, masks: masks - 0.5, "negative .* softmax", 3),
        (lambda seen, masks: masks + np.array([[0], [0], [0.01]]), r"weight to pass \(0\)", 1),
        (lambda seen, masks: masks * np.array([[0], [1], [0]]), "no weight", 2),
        (spoils_the_mask, "its mask leaves out", 3),
        (raises, "raised KeyError on observation='raw' of shape .*layer", 3),
        (lambda seen, masks: RELEASE.wait(), "no answer in", 3),
    ],
)
def test_wrong_output_is_named_with_the_games_at_fault(function, message, rows):
    batch = kabooenv.batch(3, 0, **RULES.options())
    batch.step([1, 1, 1])
    policy = agents.Policy(function, **RAW, name="mine", timeout=0.2 if "answer" in message else 60)
    with pytest.raises(PolicyError, match=f"policy 'mine' .*{message}") as caught:
        agents.load(policy, RULES).act_batch(batch)
    assert len(caught.value.rows) == rows
    if "answer" in message:
        RELEASE.set()


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda seen, masks, state: masks, "probabilities and its new state"),
        (lambda seen, masks, state: (masks, state[:, :1]), r"state of shape \(1, 2\)"),
        (lambda seen, masks, state: (masks, state + np.inf), "infinity in its state"),
    ],
)
def test_a_wrong_state_is_named(function, message):
    env = dealt(kabooenv.GAME)
    env.step(1)
    with pytest.raises(PolicyError, match=message):
        agents.load(agents.Policy(function, **RAW, state_size=2), env.rules).act(
            env.seat("player_0")
        )


@pytest.mark.parametrize(
    "wrong",
    [
        {"function": 3},
        {"observation": "int"},
        {"state_size": -1},
        {"name": 1},
        {"timeout": 0},
        {"actions": ""},
        {"rules": "kaboo"},
    ],
)
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        agents.Policy(**{"function": leaning} | RAW | wrong)


def test_neither_a_rollout_nor_a_second_question_disturbs_the_state():
    def play_on(env):
        while env.outcome is None:
            env.step(bot.act(env.seat(env.agent_selection)))

    (bot, states), env = counted_calls(), dealt(kabooenv.GAME, **RULES.options())
    env.step(1)
    seat = env.seat("player_0")
    play_on(seat.sample_world(0))
    bot.act(seat)
    bot.act(seat)
    assert (max(states) > [1], states[-2:]) == (True, [[0], [0]])
    play_on(env.clone())
    with pytest.raises(ValueError, match="copy the bot along with the game"):
        bot.act(seat)


def counted_calls():
    """A bot whose state counts its seat's choices, and a list of the states that it is handed."""
    states = []

    def noting(observations, masks, state):
        states.append(state[:, 0].tolist())
        return counting(observations, masks, state)

    return agents.load(agents.Policy(noting, **RAW, state_size=1), RULES), states


def next_choice(env, action):
    """Plays on to the first seat's."""
    env.step(action)
    while len((seat := env.seat(env.agent_selection)).legal_actions) == 1 or seat.index:
        env.step(seat.legal_actions[0])
    return seat


def test_a_state_lasts_as_long_as_its_game_and_no_longer(monkeypatch):
    monkeypatch.setattr(recurrent, "ROOM", 500)
    (bot, states), env = counted_calls(), dealt(kabooenv.GAME, **RULES.options())
    seat = next_choice(env, bot.act(next_choice(env, 1)))
    for _ in range(40):
        worlds = seat.sample_worlds(64, seed=0)
        worlds.step(bot.act_batch(worlds))
        assert states[-1] == [0] * 64
        bot.act_batch(worlds)
    bot.act(seat)
    assert states[-1] == [1]
    assert len(bot._states._fresh | bot._states._kept) < 1500


def test_a_copy_that_went_another_way_does_not_lend_its_state():
    (bot, _), env = counted_calls(), dealt(kabooenv.GAME, **RULES.options())
    first, *_, last = next_choice(env, 1).legal_actions
    bot.act(next_choice(env.clone(), first))
    seat = next_choice(env, next_choice(env, last).legal_actions[0])
    with pytest.raises(ValueError, match="copy the bot along with the game"):
        bot.act(seat)


def test_in_a_match_no_call_sees_a_deal_from_two_sides():
    sizes = []

    def noting(observations, masks):
        sizes.append(len(masks))
        return masks

    win_rate(agents.Policy(noting, **BOTH, rules=RULES), "heuristic", 1, 0)
    assert set(sizes) == {1}


@pytest.mark.parametrize(
    ("trained", "given", "cause"),
    [
        (RULES, RULES.replace(max_turns=30, jokers=2, reward="score"), None),
        (RULES, RULES.replace(pairs=True), "pairs=False, not True.*rules=None"),
        (RULES, RULES.replace(num_players=3), "num_players=2, not 3"),
        (RULES, RULES.replace(max_slots=6, max_turns=9), "max_slots=8, not 6"),
        (kungfood_v0.Rules(), kungfood_v1.Rules(), "is for kungfood-v0, not for kungfood-v1"),
        (kungfood_v1.Rules(), kungfood_v1.Rules(deck_file=SORTED_DECK), "another deck_file"),
    ],
)
def test_it_refuses_rules_that_change_what_its_inputs_mean(trained, given, cause):
    with pytest.raises(ValueError, match=cause) if cause else contextlib.nullcontext():
        agents.load(agents.Policy(leaning, **BOTH, rules=trained), given)


def test_after_an_opponent_fails_the_learner_is_not_handed_its_question():
    working = [True]
    policy = agents.Policy(lambda seen, masks: masks * working[0], **RAW)
    env = gymnasium.make_vec("cardtable/Kaboo-v0", 8, opponents=policy, **RULES.options())
    env.reset(seed=0)
    working[0] = False
    with pytest.raises(PolicyError, match="no weight"):
        env.step(env.action_masks().argmax(axis=1))
    for call in (env.action_masks, lambda: env.step(np.zeros(8, int))):
        with pytest.raises(RuntimeError, match="an opponent failed"):
            call()
    working[0] = True
    env.reset()
    assert (env.learners.states.asked == env.learners.seats).all()
