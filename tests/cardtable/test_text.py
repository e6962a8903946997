"""A seat in words. What it should be told comes from a narrator who follows the whole game."""

import contextlib
import copy
import dataclasses
import gc
import itertools
import pickle
import random
import re
import types

import numpy as np
import pytest

import agents
import kabooenv
import kungfoodenv
from cardtable.core.options import IntRange, OneOf
from cardtable.core.state_array import StateArray
from cardtable.envs.single_agent import SingleAgentBatch
from cardtable.render.menu import Menu
from cardtable.render.recall import UNKNOWN
from cardtable.render.story import Narrator
from kabooenv import smallkaboo_v0
from kabooenv.render.text import card_name
from kungfoodenv import kungfood_v0
from kungfoodenv.deck.cards import Deck
from tests.playing import choose, dealt, play, questions
from tests.processes import ROOT
from tests.twins import twin_of
from tests.watching import Reader, events_at_each_question, moments


def test_a_seat_is_told_every_event_once_however_many_pass(game):
    env, told, longest = dealt(game, seed=1, num_players=8, max_turns=9), [], 0
    for _ in questions(env):
        if env.agent_selection == "player_2":
            seat = env.seat("player_2")
            assert "\n".join(seat.events()) in seat.text()
            told += seat.events()
            longest = max(longest, len(seat.events()))
    told += env.seat("player_2").events()
    whole = moments(env.record(), 2, addressed=True)
    assert told == [sentence for moment in whole for sentence in moment.sentences]
    assert tuple(told) == env.seat("player_2").history()
    assert longest > 8


def test_the_text_of_a_hand():
    env = dealt(kabooenv.GAME, seed=7, num_players=2, tap_order="seat")
    first = env.seat("player_0")
    env.step(first.parse("draw"))
    seat = env.seat("player_0", players=["Ann", "Bo"])
    held, (*_, left, right) = card_name(seat.view.held), map(card_name, seat.view.slots[0][:4])
    assert [" ".join(line.split()) for line in seat.text().splitlines() if line] == [
        "Kaboo · turn 1 of 100 · your view",
        "0 1 2 3",
        f"> A you ?? ?? {left} {right}",
        "B Bo ?? ?? ?? ??",
        f"Draw pile 43, discards 0; {held} in your hand",
        f"You drew {held}.",
        f"You are asked where to put {held}.",
    ]
    assert list(seat.choices()) == ["discard", "A0", "A1", "A2", "A3"]
    assert f"you looked at A2 ({left}) and A3 ({right})" in first.text()  # a snapshot


def test_a_round_that_ends_between_two_answers_shows_its_cards():
    env = dealt(kabooenv.GAME, num_players=2, rounds=2, max_turns=2)
    for _ in questions(env):
        if env.reveal().round:
            break
    (showdown,) = (event for event in env.seat("player_1").events() if "\n" in event)
    assert "??" not in showdown
    assert "Round 2 was dealt" in env.seat("player_1").events()[-1]


def test_every_choice_parses_to_its_action(game):
    env = dealt(game, num_players=3, max_turns=9)
    for _ in questions(env):
        seat = env.seat(env.agent_selection)
        choices = seat.choices()
        for spelling in ("{0}", " {0}\n", '"{0}".', "**{0}**", "{0}: {1}", "{0} ({1})"):
            replies = (spelling.format(*choice).swapcase() for choice in choices.items())
            assert tuple(map(seat.parse, replies)) == seat.legal_actions


@pytest.mark.parametrize(
    "reply",
    ["", "A", "D", "B0", "A0 or A1", "A0 A1", "not A0", "A0?", "-1", None, 7, "\x1b" * 10_000],
)
def test_any_other_reply_is_refused_with_the_choices(reply):
    seat = play(dealt(kabooenv.GAME), 1).seat("player_0")
    with pytest.raises(ValueError, match=r"^.{1,80} is not a choice; .* discard, A0, A1, A2, A3$"):
        seat.parse(reply)


def test_numbers_are_read_only_as_they_were_said():
    seat = dealt(kungfoodenv.GAME).seat("player_0")
    scene = dataclasses.replace(seat.scene, view=dataclasses.replace(seat.view, question="rest"))
    menu = Menu(scene, range(1, 14))
    assert [menu.parse(reply) for reply in ("12", "12.", "(12)", " 2\n")] == [12, 12, 12, 2]
    for reply in ("1 2", "1\n2", "1,2", "1.2", ".2", "-2", "1 or 2", "(1) (2)", "1_2"):
        assert (menu.find(reply), menu.read(reply)) == (None, None), reply


def test_a_slot_may_have_a_space_and_a_word_may_be_cut_short():
    seat = play(dealt(kabooenv.GAME), 1).seat("player_0")
    assert (seat.parse("a 2"), seat.parse("disc")) == (seat.parse("A2"), seat.parse("discard"))


def test_a_seat_that_is_not_asked_has_no_choices():
    seat = dealt(kabooenv.GAME).seat("player_1")
    assert (seat.choices(), seat.text()[-35:]) == ({}, "\nplayer_0 is asked to start a turn.")
    with pytest.raises(ValueError, match="player_1 is not being asked"):
        seat.parse("draw")


@pytest.mark.parametrize(
    ("module", "options"),
    [(kabooenv, {}), (kabooenv, {"memory": "none"}), (kungfoodenv, {})],
    ids=["kaboo", "from memory", "kungfood"],
)
def test_twin_deals_read_alike_for_as_long_as_they_look_alike(module, options):
    """Before each step, the cards that the seat has not seen are put elsewhere in a twin."""
    env, rng = dealt(module.GAME, num_players=3, **options), random.Random(0)
    compared = 0
    for _ in itertools.islice(questions(env), 80):
        pair = env.clone(), env.clone()
        pair[1].states.games[:] = twin_of(env, 0, rng, same_chance=True).states.games
        for twin in pair:
            twin.states.histories = None
            twin.states.keep_histories()
        pair[1]._catch_up(pair[1].states)
        for _ in range(4):
            action = choose(pair[0], rng)
            if not pair[1].last()[0]["action_mask"][action]:
                break
            for twin in pair:
                twin.step(action)
            one, other = (twin.seat("player_0") for twin in pair)
            if one.view != other.view or pair[0].outcome:
                break
            assert (one.text(), one.choices()) == (other.text(), other.choices())
            compared += 1
    assert compared > 50


def test_no_field_or_pickle_of_a_seat_leads_to_the_true_game(game):
    env = play(dealt(game), 20)
    seat, secrets = env.seat("player_1"), env.states.histories[0]
    found, waiting = set(), [seat, seat.sample_world(0)]
    while waiting:
        thing = waiting.pop()
        if id(thing) not in found and not isinstance(thing, type | types.ModuleType):
            found.add(id(thing))
            is_code = isinstance(thing, types.FunctionType)
            waiting += (thing.__closure__ or ()) if is_code else gc.get_referents(thing)
    assert not found & {id(env), id(env.states), id(secrets), id(secrets.start.state)}
    sent = pickle.dumps(seat)
    assert secrets.start.state not in sent
    assert pickle.loads(sent).text() == copy.deepcopy(seat).text() == seat.text()


@pytest.mark.parametrize(
    "copied",
    [type(kabooenv.env()).clone, copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))],
    ids=["clone", "deepcopy", "pickle"],
)
def test_a_copy_of_an_environment_tells_its_own_game(copied):
    def texts(env):
        return [env.seat(agent).text() for agent in env.possible_agents]

    env = play(dealt(kabooenv.GAME, memory="none"), 20)
    twin, before = copied(env), texts(env)
    assert texts(twin) == before
    assert texts(play(twin, 2)) == texts(twin.record().replay(memory="none")) != before
    assert texts(env) == before


@pytest.mark.parametrize("memory", ["perfect", "none"])
def test_copies_that_look_ahead_tell_their_own_lines_and_no_step_again(memory, monkeypatch):
    env = dealt(kabooenv.GAME, num_players=2, rounds=6, max_turns=8, memory=memory)
    follow, followed, told = Narrator.follow, [], []
    monkeypatch.setattr(Narrator, "follow", lambda *a: followed.append(1) or follow(*a))
    for step, _ in enumerate(questions(env)):
        ahead = play(copy.deepcopy(env).clone(), 2, seed=step)
        told += [(twin.record(), twin.seat("player_0").history()) for twin in (ahead, env.clone())]
    assert len(env.history) > 100
    assert len(followed) < 6 * len(env.history)
    for record, history in told[::17]:
        assert record.replay(memory=memory).seat("player_0").history() == history


def test_a_sampled_world_goes_on_from_what_its_seat_was_told(game):
    seat = play(dealt(game), 20).seat("player_1")
    world = seat.sample_world(0)
    assert world.seat("player_1").text() == seat.text()
    assert world.seat("player_2").events() == (UNKNOWN,)
    while world.agent_selection != "player_1":
        play(world, 1)
    assert world.seat("player_1").events()[: len(seat.events())] == seat.events()
    assert play(world, 1).seat("player_1").events()[0].startswith("You ")


def record_of(rules, seed, states, row):
    env = rules.game.make_env(**rules.options())
    env.reset(seed=int(seed))
    for action in states.histories[row].actions:
        env.step(action)
    assert env.reveal() == states.select(row).view(0, reveal=True)
    return env.record()


def test_an_opponent_in_training_is_told_what_compiled_bots_did():
    rules, readers = kabooenv.Rules(num_players=8, max_turns=30), Reader.family()
    pool = [agents.load(readers, rules), *[agents.load("random", rules)] * 3]
    games = SingleAgentBatch(rules, 1, pool)
    games.reset(seed=1)
    for _ in range(8):
        games.step(games.action_masks().argmax(axis=1))
    record = record_of(rules, games.seeds[0], games.states, 0)
    assert max(len(events) for reader in readers.made for events in reader.told) > 8
    for reader in readers.made:
        assert reader.told == events_at_each_question(record, reader.index)[: len(reader.told)]


def test_a_compiled_bot_plays_alike_and_leaves_a_whole_history_however_long_its_run():
    rules, seeds, ends = kabooenv.Rules(max_turns=9), np.arange(3, dtype=np.uint64), []
    for keeps in (False, True):
        states, rewards = StateArray.dealt(rules, seeds), np.zeros((3, 4), np.float32)
        if keeps:
            states.keep_histories()
        moves = agents.load("random", rules).play_seats(states, [15, 0, 15], seeds, rewards)
        ends.append((moves, rewards.tolist(), states.games.tobytes()))
    assert ends[0] == ends[1]
    assert sum(len(record_of(rules, row, states, row).actions) for row in range(3)) == moves > 32


@pytest.mark.parametrize("settings", [{}, {"skip_forced": True}, {"memory": "none"}], ids=str)
def test_a_bot_on_a_batch_misses_no_event(settings):
    batch, readers = kabooenv.batch(1, 0, num_players=2, max_turns=3, **settings), Reader.family()
    bot, expected = agents.load(readers, batch.rules), []
    for _ in range(2):  # the second game is dealt by `step`
        seed, history = int(batch.seeds[0]), None
        while history is None or not batch.done[0]:
            actions = bot.act_batch(batch)
            history = batch.states.histories[0]
            batch.step(actions)
        env = dealt(kabooenv.GAME, seed, **batch.rules.options())
        for action in history.actions:
            env.step(action)
        expected += [events_at_each_question(env.record(), s, batch.memory) for s in (0, 1)]
    for reader, events in zip(readers.made, expected, strict=True):
        told = sum(reader.told, ())
        assert told == sum(events, ())[: len(told)] != ()


@pytest.mark.parametrize("skip_forced", [False, True])
def test_a_seat_of_a_parallel_environment_misses_no_event(skip_forced):
    env, told = kungfoodenv.parallel_env(max_turns=8, skip_forced=skip_forced), []
    _, infos = env.reset(seed=0)
    while env.agents:
        seat = env.seat(agent := next(name for name in infos if infos[name]["asked"]))
        told += seat.events() * (agent == "player_1")
        infos = env.step({agent: seat.legal_actions[-1]})[-1]
    told += env.seat("player_1").events()
    whole = moments(env.record(), 1, addressed=True)
    assert told == [sentence for moment in whole for sentence in moment.sentences]


def test_from_memory_the_text_has_only_the_faces_that_the_observation_has():
    env = dealt(kabooenv.GAME, num_players=2, memory="none")
    first = env.seat("player_0")
    known = list(map(card_name, first.view.slots[0][2:4]))
    assert all(card in first.text() for card in known)
    env.step(first.parse("draw"))
    seat = env.seat("player_0")
    assert set(re.findall(r"\w+[♠♥♦♣]", f"{seat.text()} {seat.choices()}")) == {
        card_name(seat.view.held)
    }
    # Seen or not, they are all alike to somebody who has forgotten.
    assert {seat.choices()[f"A{slot}"] for slot in range(4)} == {
        "put it in the place of your face-down card"
    }
    env.step(seat.parse("A0"))
    assert not re.search("unseen|guess", str(env.seat(env.agent_selection).choices()))
    remembering = play(dealt(kabooenv.GAME, num_players=2, memory="faces"), 1).seat("player_0")
    assert all(card in remembering.text() for card in known)


def values_of(option, rules):
    """Some that play differently. An option of a new sort must be given its own here."""
    match admits := option.metadata["admits"]:
        case OneOf():
            return admits.choices
        case IntRange():
            return [admits.low, admits.low + 1, getattr(rules, option.name), admits.high]
    if option.name == "ranks":
        return [None, "AAAA2222333344445555", "AAAA2222333344446666", "AAAA222233334444555"]
    assert option.name == "deck_file"
    kinds, (first, second) = rules.deck.kinds[2:], rules.deck.kinds[:2]
    moved = (dataclasses.replace(kind, count=kind.count + 1) for kind in (first, second))
    return [None, Deck((next(moved), second, *kinds)), Deck((first, next(moved), *kinds))]


@pytest.mark.parametrize(
    "rules",
    [kabooenv.Rules(), smallkaboo_v0.Rules(), kungfood_v0.Rules(), kungfoodenv.Rules()],
    ids=lambda rules: rules.game.id,
)
def test_every_option_shows_in_the_primer(rules):
    rules = rules.replace(**{"max_slots": 6} if hasattr(rules, "max_slots") else {})
    for option in dataclasses.fields(rules):
        primers = {}
        for value in values_of(option, rules):
            with contextlib.suppress(ValueError):  # it does not go with the other options
                other = rules.replace(**{option.name: value})
                primers[other] = other.primer()
        assert len(set(primers.values())) == len(primers) > 1, option.name


def test_the_primer_follows_the_memory():
    assert "nothing to remember" in kabooenv.Rules().primer("faces")
    assert "so remember it" in kabooenv.Rules().primer(memory="none")
    with pytest.raises(ValueError, match="memory must be 'perfect', not 'none'"):
        kungfoodenv.Rules().primer("none")


def test_the_manuals_example_prints_what_it_says(capsys):
    page = (ROOT / "docs" / "text.md").read_text("utf-8")
    code, printed = re.search(r"```python\n(.*?)```\s+```text\n(.*?)```", page, re.S).groups()
    exec(code, {})
    assert capsys.readouterr().out == printed
