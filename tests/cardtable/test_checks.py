"""Nothing unchecked reaches compiled code."""

import copy
import threading

import gymnasium
import numpy as np
import pytest

import agents
import kabooenv
from agents.match import win_rate
from cardtable.core.state_array import StateArray
from cardtable.envs.seat import Seat
from tests.playing import dealt, legal_actions, play

REWARDS = np.zeros((1, 4), np.float32)
MISTAKES = {
    "a seat far away": lambda states: states.observations(10**6),
    "a seat near by": lambda states: states.observations(200),
    "a negative seat": lambda states: states.observation_masks(-1),
    "a seat of a list": lambda states: states.observations([4]),
    "a fraction of a seat": lambda states: states.observe(0.5),
    "a view": lambda states: states.view(7),
    "a snapshot": lambda states: Seat(states.copy(), 9),
    "a redeal's seat": lambda states: states.redeal(99, 0),
    "a redeal's seeds": lambda states: states.select([0, 0]).redeal(0, 1),
    "a row": lambda states: states.deal(np.array([5]), np.zeros(1, np.uint64)),
    "a deal's seeds": lambda states: states.deal(np.array([0]), np.zeros(0, np.uint64)),
    "an illegal action": lambda states: states.play(states.action_masks().argmin(axis=1), REWARDS),
    "no action at all": lambda states: states.play(np.array([-2]), REWARDS),
    "a huge action": lambda states: states.play(np.array([2**64 - 1], np.uint64), REWARDS),
    "too few actions": lambda states: states.play(np.zeros(0, np.int64), REWARDS),
    "too few rewards": lambda states: states.play(np.array([-1]), REWARDS[:, :1]),
    "other states": lambda states: StateArray(states.rules, np.zeros(3)),
    "a bot's seats": lambda states: agents.load("random", states.rules).decide(states, [], [0]),
    "a bot's seeds": lambda states: agents.load("random", states.rules).decide(states, [1], []),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_with_states_is_refused_and_changes_nothing(game, mistake):
    states = dealt(game).states
    before = states.games.tobytes()
    with pytest.raises(ValueError, match=r"must|not legal|not an action"):
        MISTAKES[mistake](states)
    assert states.games.tobytes() == before


class Stubborn(agents.Bot):
    def __init__(self, rules, answer):
        super().__init__("stubborn", rules, 0)
        self.answer = answer

    def decide(self, states, seats, seeds):
        return self.answer(states, states.asks(seats))


class Idle(Stubborn):
    def play_seats(self, states, seats, seeds, rewards):
        return 0


ANSWERS = {
    "always 0": lambda states, asked: np.zeros(len(states), np.int64),
    "0 when asked": lambda states, asked: asked - 1,
    "never": lambda states, asked: np.full(len(states), -1),
    "out of range": lambda states, asked: np.where(asked, 1000, -1),
    "too few": lambda states, asked: np.zeros(0, np.int64),
    "nothing": lambda states, asked: None,
}


@pytest.mark.parametrize("answer", [*ANSWERS, "idle"])
def test_a_bot_that_answers_wrongly_is_named(game, answer):
    rules = game.rules(num_players=2)
    bot = Stubborn(rules, ANSWERS[answer]) if answer in ANSWERS else Idle(rules, None)
    name = f"cardtable/{game.title.replace(' ', '')}-v{game.version}"
    env = gymnasium.make_vec(name, 8, num_players=2, opponents=bot)
    with pytest.raises(ValueError, match="stubborn"):  # noqa: PT012
        env.reset(seed=0)
        for _ in range(20):
            env.step(env.action_masks().argmax(axis=1))
    with pytest.raises(ValueError, match="stubborn"):
        win_rate(bot, agents.load("heuristic", rules), 4, 0)


@pytest.mark.parametrize("kind", ["batch", "env", "one learner"])
def test_a_second_thread_cannot_step_the_same_games(game, kind):
    if kind == "one learner":
        env = gymnasium.make_vec(f"cardtable/{game.title.replace(' ', '')}-v{game.version}", 2)
        env.reset(seed=0)
        states, action = env.learners.states, env.action_masks().argmax(axis=1)
    else:
        env = game.make_batch(2, 0) if kind == "batch" else dealt(game)
        states, action = (
            env.states,
            env.random_actions() if kind == "batch" else legal_actions(env)[0],
        )
    stepping, done = threading.Event(), threading.Event()

    def other():
        with states.lock:
            stepping.set()
            done.wait()

    thread = threading.Thread(target=other)
    thread.start()
    stepping.wait()
    try:
        with pytest.raises(RuntimeError, match="another thread"):
            env.step(action)
    finally:
        done.set()
        thread.join()
    env.step(action)
    assert states.games["moves"].all()


def test_an_action_is_checked_against_a_game_that_was_moved_from_outside():
    for env, step in ((dealt(kabooenv.GAME), 1), (kabooenv.batch(1, 0), [1])):
        env.states.play([1], REWARDS.copy())
        with pytest.raises(ValueError, match=r"draw \(1\) is not legal"):
            env.step(step)
    env = dealt(kabooenv.GAME)
    env.states.play([1], REWARDS.copy())
    assert np.array_equal(env.last()[0]["action_mask"], env.states.action_masks()[0])


def test_an_agent_that_a_wrapper_has_truncated_can_leave(game):
    env, left = dealt(game), []
    env.truncations[env.agent_selection] = True
    for agent in env.agent_iter(10):
        assert env.last()[3]
        env.step(None)
        left.append(agent)
    assert (sorted(left), env.agents, env.outcome) == (env.possible_agents, [], None)
    env.reset()
    with pytest.raises(ValueError, match="None is not an action"):
        env.step(None)


def test_a_copy_of_a_game_that_some_have_left_lets_the_others_leave(game):
    env = play(dealt(game, max_turns=3))
    env.step(None)
    for twin in (env.clone(), copy.deepcopy(env)):
        for _ in twin.agent_iter(10):
            twin.step(None)
        assert twin.agents == []
