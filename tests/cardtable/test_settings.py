"""What a learner is shown: `observation` and `actions`, on the environment and the batch."""

import copy
import pickle
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import agents
import kabooenv
import kungfoodenv
from cardtable.core.observer import Observer
from tests.kabooenv.table import Kaboo
from tests.kungfoodenv.table import LARGEST_DECK, first_turn
from tests.playing import SEEDS, any_options, as_lists, dealt, legal_actions, questions
from tests.twins import twin_of

HEADER = "id,name,type,sound,count,value,resolve,opportunity,compatible,trigger"
BOTH = {"observation": "float", "actions": "sensible"}


def sensible(table):
    masks = Observer(table.env.rules, actions="sensible").action_masks(table.env.states)
    return {table.env.action_names[action] for action in np.flatnonzero(masks[0])}


@settings(max_examples=12)
@given(data=st.data(), seed=SEEDS)
def test_the_settings_change_what_is_shown_and_never_the_game(game, data, seed):
    options, rng = data.draw(any_options(game)), random.Random(seed)
    plain, env = dealt(game, seed, **options), dealt(game, seed, **options, **BOTH)
    for step, action in enumerate(questions(plain, seed)):
        mask = env.last()[0]["action_mask"]
        assert set() < set(np.flatnonzero(mask)) <= set(legal_actions(plain))
        if step % 7 == 0:
            seat = rng.randrange(env.num_agents)
            agent = env.possible_agents[seat]
            seen, full = env.observe(agent), env.full_observation(agent)
            assert env.observation_space(agent).contains(seen)
            assert env.state_space.contains(full)
            assert np.array_equal(seen["observation"], full * seen["observation_mask"])
            twin = twin_of(env, seat, rng).states
            assert as_lists(Observer(env.rules, **BOTH).observe(twin, seat)) == as_lists(seen)
        env.step(action)  # even one that the mask leaves out
    assert env.outcome == plain.outcome
    assert env.record() == plain.record()


def test_floats_stay_in_their_space_with_the_largest_deck():
    batch = kungfoodenv.batch(16, 0, num_players=8, hand_limit=50, deck_file=LARGEST_DECK, **BOTH)
    low, high = batch.layout.bounds()
    for _ in range(300):
        batch.step(batch.random_actions())
        assert ((low <= batch.observation) & (batch.observation <= high)).all()
    assert (low.min(), high.max(), batch.observation.dtype) == (-1, 1, np.float32)


def named(env, section, agent="player_0"):
    part = env.layout[section]
    values = part.read(env.observe(agent)["observation"])
    return {name: values[..., at] for at, name in enumerate(part.columns)}


def test_kaboos_floats_say_what_the_seat_sees():
    table = Kaboo("5S 6S 9S KH", "2H 3H 4H 5H", pile="9D", observation="float").play("draw")
    slots, held, hands = (named(table.env, name) for name in ("slots", "held", "hands"))
    assert slots["filled"][0].tolist() == [1] * 4 + [0] * 4
    assert slots["value"][0, :4] == pytest.approx([0, 0, 0.9, -0.1])
    assert slots["rank_K"][0, :4].tolist() == [0, 0, 0, 1]
    assert not slots["shown"][1].any()
    assert (held["rank_9"], held["own_twins"], held["taken"]) == (1, 1, 0)
    assert hands["known_total"] == pytest.approx([8 / 20, 0])
    assert hands["hidden"].tolist() == [0.5, 1]
    assert named(table.env, "unseen")["9"] == 0.5
    assert named(table.env, "question")["place"] == 1
    assert table.env.layout["pile_size"].read(table.env.last()[0]["observation"]) == np.float32(
        43 / 52
    )


def test_kung_foods_floats_sum_the_piles_by_type_and_sound():
    hand = "woo-1 lunge-punch ladle-swing short-fist pot-lid"
    table = first_turn(hand, "jelly-wobble", starting_ki=8, observation="float")
    own, cho = named(table.env, "hand"), table.env.rules.deck.attack_sounds.index("Cho")
    assert (own["attack"], own[f"attack_{cho}"], own[f"blocks_{cho}"]) == pytest.approx(
        (3 / 6, 2 / 3, 1 / 4)
    )
    table.play("target:1 woo-1 lunge-punch")
    assert named(table.env, "fight")["coming"] == pytest.approx(8 / 20)
    assert named(table.env, "seats", "player_1")["falls"].tolist() == [1, 0]
    assert named(table.env, "last_played")[f"attack_{cho}"] == 1
    assert named(table.env, "progress")["turns_left"] == 1


def test_sensible_taps_are_known_matches_until_somebody_calls():
    table = Kaboo("2S 3S 4S 5S", "6C 3H 6H 9H", pile="6D", call="claim").play("draw discard")
    assert sensible(table) == {"pass", "slot:0:2"}
    table = Kaboo("2S 3S 4S 5S", "6C 3H 6H 9H", pile="2D", call="claim").play("kaboo")
    assert sensible(table) == {"draw"}
    table.play("draw discard")
    assert sensible(table) == {"pass", "slot:0:0", "slot:0:1", *(f"slot:1:{at}" for at in range(4))}


def test_the_only_sensible_call_is_the_right_one():
    table = first_turn("woo-1 lunge-punch", "pot-lid", explicit_calls=True)
    assert sensible(table.play("target:1 woo-1 lunge-punch")) == {"say:Cho"}


@pytest.mark.parametrize("skip_forced", [False, True])
@pytest.mark.parametrize("shown", [{}, BOTH], ids=["default", "both"])
def test_the_batch_agrees_with_the_environment(game, shown, skip_forced):
    options = {"num_players": 3, "max_turns": 7, "reward": "score", **shown}
    options |= {"rounds": 2} if game.name == "kaboo" else {}
    batch = game.make_batch(6, 1, threads=2, skip_forced=skip_forced, **options)

    def play_on(env):
        paid = np.zeros(3)
        while skip_forced and env.outcome is None and len(legal_actions(env)) == 1:
            env.step(legal_actions(env)[0])
            paid += list(env.rewards.values())
        return paid

    envs, ended = [dealt(game, int(seed), **options) for seed in batch.seeds], 0
    for env in envs:
        play_on(env)
    for step in range(120):
        seats = (np.arange(6) + step) % 3
        others, hidden, actions = (
            batch.observe(seats),
            batch.observation_mask(),
            batch.random_actions(),
        )
        assert batch.action_mask[range(6), actions].all()
        assert not skip_forced or (batch.action_mask.sum(axis=1) > 1).all()
        for row, env in enumerate(envs):
            seen = env.last()[0]
            assert env.agent_selection == f"player_{batch.player[row]}"
            assert np.array_equal(batch.observation[row], seen["observation"])
            assert np.array_equal(batch.action_mask[row], seen["action_mask"])
            assert np.array_equal(hidden[row], seen["observation_mask"])
            assert np.array_equal(others[row], env.observe(f"player_{seats[row]}")["observation"])
        batch.step(actions)
        for row, env in enumerate(envs):
            env.step(actions[row])
            assert batch.rewards[row] == pytest.approx(
                list(env.rewards.values()) + play_on(env), abs=1e-5
            )
            assert batch.done[row] == (env.outcome is not None)
            if batch.done[row]:
                result = np.flatnonzero(batch.winners[row]), batch.scores[row]
                assert (*map(tuple, result), batch.endings[batch.ended_by[row]]) == env.outcome
                env.reset(seed=int(batch.seeds[row]))
                ended += 1 + play_on(env).any()
    assert ended >= 6


def test_a_game_with_no_choice_at_all_shows_a_question_and_then_ends():
    rows = "bow,Bow,start,Woo,1,1,1,0,,", "jab,Jab,attack,Ka,60,2,0,1,,"
    deck = {"csv": "\n".join([HEADER, *rows])}
    options = {"num_players": 8, "starting_ki": 1, "max_turns": 1, "deck_file": deck}
    batch, without_choice = kungfoodenv.batch(64, 0, skip_forced=True, **options), 0
    for _ in range(10):
        offered = batch.action_mask.sum(axis=1)
        assert offered.all()
        batch.step(batch.random_actions())
        assert batch.done[offered == 1].all()
        without_choice += (offered == 1).sum()
    assert without_choice


def test_copies_keep_their_settings(game):
    batch, env = game.make_batch(4, 0, skip_forced=True, **BOTH), dealt(game, **BOTH)
    twin = pickle.loads(pickle.dumps(batch))
    for each in (batch, twin):
        each.step(each.random_actions())
    assert np.array_equal(twin.observation, batch.observation)
    for other in (env.clone(), copy.deepcopy(env)):
        assert as_lists(other.last()[0]) == as_lists(env.last()[0])


def test_ppo_plays_by_the_mask_that_a_user_gets(game):
    batch = game.make_batch(32, 0, num_players=3, actions="sensible")
    bot = agents.load("ppo@100", batch.rules)
    for _ in range(80):
        assert np.array_equal(bot.probabilities(batch) > 0, batch.action_mask)
        batch.step(batch.random_actions())


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: kabooenv.env(observation="int"), "observation must be 'raw' or 'float'"),
        (lambda: kabooenv.batch(2, actions="good"), "actions must be 'legal' or 'sensible'"),
        (lambda: kabooenv.batch(2, skip_forced="yes"), "skip_forced must be"),
        (lambda: kabooenv.batch(2, skip_forced=True, memory="none"), "skip_forced cannot go with"),
        (lambda: kungfoodenv.env(memory="none"), "memory must be 'perfect' in Kung Food"),
        (lambda: kabooenv.batch(2).observe(4), "seat must be .* from 0 to 3"),
        (lambda: kabooenv.batch(2).observe([0, -1]), "seats must be from 0 to 3, not -1"),
        (lambda: kabooenv.batch(2).observe([0]), "seats must be 2 whole numbers"),
    ],
)
def test_a_wrong_setting_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()
