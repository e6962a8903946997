"""K20: the observations from memory."""

import random

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import agents  # noqa: F401  (registers the one-learner environment)
import kabooenv
from cardtable.core.observer import Observer
from cardtable.core.state_array import StateArray
from kabooenv.engine.cards import CODES, RANK, VALUE
from tests.kabooenv.table import Kaboo
from tests.playing import SEEDS, any_options, as_lists, choose, dealt, legal_actions
from tests.table import sections
from tests.twins import twin_of

SECTIONS = "slots came_from seats question held top pile_size fines points turn turns_left"
SECTIONS = [*SECTIONS.split(), "rounds_left", "auto_called"]


class NoteKeeper:
    """Knows only what its observations show. A face is a rank and a value."""

    def __init__(self):
        self.notes = {}

    def faces(self, seen):
        slots = seen["slots"].reshape(-1, 4).tolist()
        origins = seen["came_from"].ravel().tolist()
        faces = [
            (rank, value) if rank else self.notes.get(origin)
            for (_, rank, value, _), origin in zip(slots, origins, strict=True)
        ]
        held = tuple(seen["held"][1:3]) if seen["held"][1] else None
        self.notes = dict(enumerate([*faces, held], start=1))
        return faces


def faces_in(view):
    numbers = (CODES.index(code) if code in CODES else None for row in view.slots for code in row)
    return [None if face is None else (RANK[face], VALUE[face]) for face in numbers]


def follow(env, seed):
    """Holds every question of a game to K20, and counts the faces that had to be remembered."""
    keepers, rng, recalled = {agent: NoteKeeper() for agent in env.agents}, random.Random(seed), 0
    ceiling = Observer(env.rules, memory="faces")
    for step, agent in enumerate(env.agent_iter()):
        seen, seat = sections(env, agent), env.seat(agent)
        known = faces_in(seat.view)
        assert keepers[agent].faces(seen) == known
        recalled += sum(map(bool, known)) - np.count_nonzero(seen["slots"][..., 1])
        if step % 5 == 0:
            faces = ceiling.observations(env.states, seat.index)[0]
            assert (
                NoteKeeper().faces({n: part.read(faces) for n, part in env.layout.items()}) == known
            )
        env.step(None if env.outcome else choose(env, rng))
    return recalled


@given(options=any_options(kabooenv.GAME), seed=SEEDS)
def test_notes_from_came_from_know_exactly_what_the_seat_does(options, seed):
    follow(dealt(kabooenv.GAME, seed, memory="none", **options), seed)


def test_and_so_they_do_through_reshuffles_and_rounds():
    options = {"num_players": 7, "max_turns": 70, "rounds": 2, "call_threshold": -2}
    env = dealt(kabooenv.GAME, 1, memory="none", **options)
    assert follow(env, 1) > 1000
    assert env.states.games["shuffles"] > 1


def ranks(table, seat=0):
    return sections(table.env, f"player_{seat}")["slots"][:, :4, 1].tolist()


def test_k20_a_face_is_shown_once():
    table = Kaboo("5S 6S 9S KH", "2H 3H 4H 5H", pile="7D 2D", memory="none")
    assert ranks(table) == [[0, 0, 9, 13], [0] * 4]
    assert ranks(table.play("draw")) == [[0] * 4] * 2
    assert ranks(table.play("discard slot:0:1")) == [[0, 6, 0, 0], [0] * 4]
    assert ranks(table, 1) == [[0, 0, 4, 5], [0] * 4]
    assert ranks(table.play("pass pass, draw slot:0:0"), 1) == [[0] * 4] * 2
    assert sections(table.env, "player_1")["came_from"][0, :4].tolist() == [17, 2, 3, 4]


@pytest.mark.parametrize("observation", ["raw", "float"])
def test_another_past_gives_the_same_observation(observation):
    def seen(pile, script, memory):
        table = Kaboo(
            "5S 6S 9S KH", "2H 3H 4H 5H", pile=pile, memory=memory, observation=observation
        )
        return as_lists(table.play(f"{script} pass pass, draw discard pass pass").env.last()[0])

    looked, did_not = ("7D 2D", "draw discard slot:0:1"), ("AD 2D 7D", "draw discard")
    assert seen(*looked, "none") == seen(*did_not, "none")
    assert seen(*looked, "faces") != seen(*did_not, "faces")


@given(options=any_options(kabooenv.GAME), seed=SEEDS, mode=st.sampled_from(["faces", "none"]))
def test_floats_show_what_the_raw_vector_does_and_no_unseen_card(options, seed, mode):
    env, rng = dealt(kabooenv.GAME, seed, memory=mode, **options), random.Random(seed)
    floats = Observer(env.rules, "float", "sensible", mode)
    assert list(env.layout) == SECTIONS
    assert set(floats.layout) == set(SECTIONS)
    assert env.layout == Observer(env.rules, memory="none").layout
    for step in range(80):
        if env.outcome:
            break
        seat = rng.randrange(env.num_agents)
        if step % 6 == 0:
            agent, twin = f"player_{seat}", twin_of(env, seat, rng).states
            raw, seen = sections(env, agent), floats.observe(env.states, seat)
            slots, origins = (floats.layout[n].read(seen["observation"]) for n in SECTIONS[:2])
            assert np.array_equal(slots[..., -14:] @ np.arange(1, 15), raw["slots"][..., 1])
            assert np.array_equal(origins @ (1 + np.arange(origins.shape[-1])), raw["came_from"])
            assert env.observation_space(agent).contains(env.observe(agent))
            for observer in (floats, Observer(env.rules, memory=mode)):
                own, full = (
                    observer.observe(env.states, seat),
                    observer.observations(env.states, seat, True),
                )
                assert as_lists(observer.observe(twin, seat)) == as_lists(own)
                assert np.array_equal(own["observation"], full[0] * own["observation_mask"])
        pruned = set(legal_actions(env)) - set(np.flatnonzero(floats.action_masks(env.states)))
        assert {env.action_names[action] for action in pruned} <= {"counter", "discard"}
        env.step(choose(env, rng))


def test_the_batch_agrees_with_the_environment_from_deal_to_deal():
    options = {"num_players": 2, "max_turns": 5, "memory": "none"}
    batch, ended = kabooenv.batch(3, 0, threads=2, **options), 0
    envs = [dealt(kabooenv.GAME, int(seed), **options) for seed in batch.seeds]
    for _ in range(80):
        assert batch.observation.tolist() == [env.last()[0]["observation"].tolist() for env in envs]
        batch.step(actions := batch.random_actions())
        for row, env in enumerate(envs):
            env.step(actions[row])
            if env.outcome:
                env.reset(seed=int(batch.seeds[row]))
                ended += 1
    assert ended > 6


def test_one_learner_answers_every_question_and_can_keep_notes():
    settings = {"observation": "raw", "actions": "legal", "memory": "none"}
    opponents = ["ppo", "heuristic"]
    env = gymnasium.make("cardtable/Kaboo-v0", num_players=3, opponents=opponents, **settings)
    rng, forced = np.random.default_rng(0), 0
    for seed in range(4):
        (observation, info), keeper, over = env.reset(seed=seed), NoteKeeper(), False
        while not over:
            seen = {name: part.read(observation) for name, part in env.layout.items()}
            assert keeper.faces(seen) == faces_in(env.learners.states.view(info["seat"]))
            actions = np.flatnonzero(env.action_masks())
            forced += len(actions) == 1
            observation, _, over, _, info = env.step(
                actions[0] if rng.random() < 0.7 else rng.choice(actions)
            )
    assert forced


def test_notes_cannot_begin_in_the_middle_of_a_game():
    states = StateArray.dealt(kabooenv.Rules(), 0)
    states.play([1], np.zeros((1, 4), np.float32))
    with pytest.raises(ValueError, match="notes from the deal on"):
        Observer(states.rules, memory="none").observations(states, 0)
