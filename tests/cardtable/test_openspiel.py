"""The OpenSpiel games are those of `env()`, with perfect recall and no leak."""

import copy
import importlib.util
import pickle
import random
import runpy

import numpy as np
import pyspiel
import pytest
from open_spiel.python import observation, rl_environment
from open_spiel.python.algorithms import ismcts, mcts

import kabooenv
import kungfoodenv
from cardtable.core.registry import find
from cardtable.openspiel import load_game, sample_state
from cardtable.openspiel.state import Play, State
from kabooenv import smallkaboo_v0
from kungfoodenv.deck_file import to_csv
from tests.peers import assert_openspiel_agrees
from tests.playing import dealt, legal_actions, play, questions
from tests.twins import twin_of


def seeded(game, seed):
    state = game.new_initial_state()
    for byte in seed.to_bytes(8, "little"):
        assert state.is_chance_node()
        state.apply_action(byte)
    return state


def following(env):
    state = seeded(load_game(env.rules), env.game_seed)
    for action in env.history:
        state.apply_action(action)
    return state


def given_to(state, player):
    return (
        state.information_state_string(player),
        state.observation_string(player),
        state.observation_tensor(player),
        state.legal_actions(player),
        state.current_player(),
    )


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("kaboo", {"num_players": 2, "rounds": 2, "reward": "score", "call_threshold": -3}),
        ("kaboo_v0", {"num_players": 3, "observation": "float", "actions": "sensible"}),
        ("kungfood_v0", {}),
        ("kungfood", {"num_players": 2}),
        ("smallkaboo", {"max_turns": 2, "reward": "score"}),
    ],
)
def test_openspiels_own_check(name, parameters):
    game = pyspiel.load_game(f"cardtable_{name}", {"max_turns": 5, **parameters})
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)


@pytest.mark.parametrize(
    ("game_id", "options", "shown"),
    [
        ("kaboo", {"rounds": 2, "reward": "score"}, {}),
        ("kaboo", {"num_players": 2}, {"observation": "float", "actions": "sensible"}),
        ("kungfood-v0", {"num_players": 3}, {}),
        ("kungfood-v1", {"num_players": 2}, {"observation": "float"}),
    ],
)
def test_the_same_seed_and_actions_give_the_game_of_env(game_id, options, shown):
    seed = 2**63 + 12345
    env = dealt(find(game_id), seed, max_turns=10, **options, **shown)
    state, returns = seeded(load_game(env.rules, **shown), seed), 0
    for action in questions(env):
        assert env.possible_agents[state.current_player()] == env.agent_selection
        assert state.legal_actions() == legal_actions(env)
        assert state.action_to_string(action) == env.action_names[action]
        for player, agent in enumerate(env.possible_agents):
            assert state.observation_tensor(player) == env.observe(agent)["observation"].tolist()
        state.apply_action(action)
        returns += np.array(list(env.rewards.values()))
    assert state.is_terminal()
    returns += np.array(list(env.rewards.values()))
    assert state.returns() == pytest.approx(returns)
    assert state.env.record() == env.record()
    world = state.resample_from_infostate(0, lambda: 0.5)
    assert (world.rewards(), world.returns()) == (state.rewards(), state.returns())


def test_options_survive_a_games_string(tmp_path):
    path = tmp_path / "deck.csv"
    path.write_text(to_csv(kungfoodenv.kungfood_v0.Rules().deck), "utf-8")
    from_file = pyspiel.load_game("cardtable_kungfood", {"deck_file": str(path)})
    path.unlink()
    own_deck = pyspiel.load_game(str(from_file)).rules
    assert own_deck.deck == kungfoodenv.kungfood_v0.Rules().deck != kungfoodenv.Rules().deck
    for rules in (
        own_deck,
        kabooenv.Rules(call_threshold=None, pairs=True, max_turns=7),
        kabooenv.Rules(call_threshold=-2),
        smallkaboo_v0.Rules(ranks="2222777"),
        smallkaboo_v0.Rules(ranks=None, rounds=2),
        kungfoodenv.kungfood_v1.Rules(num_players=3),
    ):
        game = load_game(rules)
        assert pyspiel.load_game(str(game)).rules == pickle.loads(pickle.dumps(game)).rules == rules
    assert pyspiel.load_game("cardtable_kaboo").rules == kabooenv.Rules()
    with pytest.raises(ValueError, match="num_players must be a whole number from 2 to 8"):
        pyspiel.load_game("cardtable_kaboo", {"num_players": 9})


def test_a_bare_name_is_the_newest_version_and_its_string_keeps_that():
    game = pyspiel.load_game("cardtable_kungfood")
    assert game.rules == kungfoodenv.kungfood_v1.Rules()
    assert str(game).startswith("cardtable_kungfood_v1(")


def test_a_learner_that_looks_only_when_asked_gets_every_reward():
    rules = kabooenv.Rules(num_players=3, max_turns=2, rounds=3, reward="score")
    learners, rng = rl_environment.Environment(load_game(rules)), random.Random(0)
    learners.seed(0)
    for _ in range(5):
        step, seen = learners.reset(), np.zeros(3)
        while not step.last():
            asked = step.current_player()
            seen[asked] += step.rewards[asked] if step.rewards else 0
            step = learners.step([rng.choice(step.observations["legal_actions"][asked])])
        points = np.array(learners.get_state.env.outcome.scores)
        assert seen.any()
        assert seen + step.rewards == pytest.approx((points.mean() - points) * 1.5 / 20, abs=1e-5)


@pytest.mark.parametrize("name", ["kaboo", "smallkaboo"])
def test_a_player_has_no_legal_action_at_a_chance_node(name):
    game = pyspiel.load_game(f"cardtable_{name}")
    state = game.new_initial_state()
    assert state.legal_actions_mask(0) == [0] * game.num_distinct_actions()
    assert state.legal_actions_mask() == [1] * game.max_chance_outcomes()


def test_a_long_game_refuses_to_give_an_information_state_tensor():
    game = pyspiel.load_game("cardtable_kaboo")
    for ask in seeded(game, 0).information_state_tensor, game.information_state_tensor_size:
        with pytest.raises(ValueError, match="use the observation tensor"):
            ask()


def test_its_exact_tools_agree_with_ours_on_one_turn_of_small_kaboo():
    assert_openspiel_agrees(smallkaboo_v0.Rules(max_turns=1, ranks="A7777Q"), iterations=2)


def test_resampling_a_listed_deal_keeps_the_tensor():
    game = pyspiel.load_game("cardtable_smallkaboo")
    state = game.new_initial_state()
    for action in 1000, *map(game.rules.action_names.index, ["draw", "slot:0:0"]):
        state.apply_action(action)
    world = state.resample_from_infostate(0, lambda: 0.5)
    for each in state, world:
        each.apply_action(0)
    assert world.information_state_tensor(0) == state.information_state_tensor(0)
    assert given_to(world, 0) == given_to(state, 0)


def test_a_game_that_nobody_may_win_is_not_zero_sum():
    zero_sum = {
        name: pyspiel.load_game(f"cardtable_{name}").utility_sum() == 0
        for name in ("kaboo", "kungfood_v0", "kungfood_v1", "kungfood_v1(reward=score)")
    }
    assert [name for name, is_so in zero_sum.items() if not is_so] == ["kungfood_v1"]


def test_an_information_state_recalls_what_the_observation_forgets():
    """A player peeks at two cards, in either order."""
    game = load_game(kabooenv.Rules(num_players=2))
    deck, names = list(game.rules.cards), game.rules.action_names
    states = []
    for peeks in ("slot:0:2", "slot:0:3"), ("slot:0:3", "slot:0:2"):
        env = kabooenv.env(num_players=2)
        sevens = ["7S", "2C", "7H"]
        rest = [card for card in deck if card not in sevens]
        env.reset(seed=0, options={"deck": rest[:8] + sevens + rest[8:]})
        state, peeks = State(game, Play(env)), list(peeks)
        while peeks or env.seat("player_0").view.turn < 12:
            legal = [names[action] for action in state.legal_actions()]
            if env.seat("player_0").view.question == "peek_own" and peeks:
                state.apply_action(names.index(peeks.pop()))
            else:
                state.apply_action(names.index(min({"draw", "discard", "pass"} & {*legal})))
        states.append(state)
    one, other = states
    assert one.observation_tensor(0) == other.observation_tensor(0)
    assert one.information_state_string(0) != other.information_state_string(0)


def test_an_information_state_only_grows_and_holds_each_action_and_card(game):
    env = dealt(game, 3, num_players=2, max_turns=12)
    state = following(env)
    before = state.information_state_string(1)
    for action in questions(env):
        mover = (state.current_player() - 1) % 2
        state.apply_action(action)
        now = state.information_state_string(1)
        assert now.startswith(f"{before}\n{mover}>{env.action_names[action]}")
        view = vars(state.env.seat("player_1").view)
        assert all(repr(card) in now for card in view.get("hand") or view.get("slots", [[]])[0])
        before = now
    assert following(env).information_state_string(1) == before  # asked for once, at the end


def test_twin_deals_look_the_same(game):
    longest = 0
    for seed in range(12):
        env, player = dealt(game, seed, num_players=3), seed % 3
        twin = twin_of(env, player, random.Random(seed), same_chance=True)
        state, other = (State(load_game(env.rules), Play(e.clone())) for e in (env, twin))
        assert given_to(state, (player + 1) % 3) != given_to(other, (player + 1) % 3)
        for step, action in enumerate(questions(env, seed)):
            if state.env.states.view(player) != other.env.states.view(player):
                break  # a card was shown
            assert given_to(state, player) == given_to(other, player)
            worlds = [s.resample_from_infostate(player, lambda: 0.25) for s in (state, other)]
            assert str(worlds[0]) == str(worlds[1])
            assert worlds[0].history() == worlds[1].history()
            for anyone in range(3):
                assert given_to(worlds[0], anyone) == given_to(worlds[1], anyone)
            if action not in other.legal_actions():
                break
            state.apply_action(action)
            other.apply_action(action)
            longest = max(longest, step)
    assert longest >= 1


def test_resampling_keeps_what_the_player_knows_and_nothing_else(game):
    env = play(dealt(game, 1, num_players=3), 40)
    state = following(env)
    for player in range(3):
        worlds = [state.resample_from_infostate(player, lambda u=u: u) for u in (0.1, 0.7)]
        assert all(given_to(world, player) == given_to(state, player) for world in worlds)
        assert len({world.env.reveal().pile for world in (*worlds, state)}) == 3
        seat = env.seat(env.possible_agents[player])
        assert worlds[0].env.reveal() == seat.sample_world(int(0.1 * 2**53)).reveal()
    assert str(state) == str(following(env))


@pytest.mark.parametrize(
    "make",
    [
        State.clone,
        copy.deepcopy,
        lambda state: pickle.loads(pickle.dumps(state)),
        lambda state: pyspiel.deserialize_game_and_state(
            pyspiel.serialize_game_and_state(state.get_game(), state)
        )[1],
    ],
)
def test_a_copy_of_a_dealt_or_resampled_state_goes_on_by_itself(game, make):
    true = following(play(dealt(game, 2, num_players=2, max_turns=8), 10))
    from_seat = sample_state(true.get_game(), true.env.seat("player_0"), seed=0)
    for state in true, true.resample_from_infostate(0, lambda: 0.5), from_seat:
        made, played = make(state), []
        while not state.is_terminal():
            played.append(state.legal_actions()[0])
            state.apply_action(played[-1])
        for action in played:
            made.apply_action(action)
        assert given_to(made, 0) == given_to(state, 0)
        assert (made.returns(), made.history()) == (state.returns(), state.history())


def test_ismcts_plays_from_a_seat(game):
    env = dealt(game, num_players=2, max_turns=3)
    spiel, rng = load_game(env.rules, actions="sensible"), np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(spiel, mcts.RandomRolloutEvaluator(1, rng), 1, 12, random_state=rng)
    while env.outcome is None:
        seat = env.seat(env.agent_selection)
        state = sample_state(spiel, seat, seed=0)
        assert state.observation_tensor() == seat.observation["observation"].tolist()
        env.step(bot.step(state))
    with pytest.raises(ValueError, match="the seat plays"):
        sample_state(load_game(game.rules(num_players=3)), seat)


def test_openspiels_learners_get_the_observation_by_its_sections():
    game = pyspiel.load_game("cardtable_kaboo", {"num_players": 2, "observation": "float"})
    learners = rl_environment.Environment(game)
    step, seen = learners.reset(), observation.make_observation(game)
    seen.set_from(learners.get_state, 1)
    assert step.observations["info_state"][1] == seen.tensor.tolist()
    slots = kabooenv.env(num_players=2, observation="float").layout["slots"]
    assert (seen.dict["slots"] == slots.read(seen.tensor)).all()


def test_mistakes_are_named_and_change_nothing():
    game = pyspiel.load_game("cardtable_kaboo")
    with pytest.raises(ValueError, match="chance outcome must be a whole number from 0 to 255"):
        game.new_initial_state().apply_action(256)
    state = seeded(game, 0)
    with pytest.raises(ValueError, match=r"pass \(0\) is not legal"):
        state.apply_action(0)
    assert len(state.history()) == 8
    public = pyspiel.IIGObservationType(True, False, pyspiel.PrivateInfoType.NONE)
    assert observation.make_observation(game, public) is None


def test_without_openspiel_it_says_what_to_install(monkeypatch):
    path = importlib.util.find_spec("cardtable.openspiel").origin
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(ImportError, match=r'pip install "\.\[openspiel\]"'):
        runpy.run_path(path)
