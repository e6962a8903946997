"""A `Policy` is called on whole batches, and forfeits just the games in which it fails."""

import os
import threading
import time
import zlib

import numpy as np
import onnx
import pytest

import agents
from cardtable.core.state_array import StateArray
from experiments.tournament import Settings, game_record
from experiments.tournament.chunk import Cause, ForfeitError
from experiments.tournament.hosting.process import BotProcess
from experiments.tournament.lineups import choose_lineups
from experiments.tournament.plan import Entrant, Kind, Plan
from experiments.tournament.referee import Referee, Task
from experiments.tournament.run import make_plan
from tests.experiments.tournament.runs import SHORT, referee, rows, run, user

RANDOM = Entrant("random", Kind.BUILT_IN, "random")


def uniform(observations, masks):
    return masks / masks.sum(axis=1, keepdims=True)


def unlucky(observations):
    return np.array([zlib.crc32(row.tobytes()) % 40 == 0 for row in observations])


@pytest.fixture
def play(monkeypatch):
    """Plays a function from seat 1, with no process between, and notes each batch's size."""

    def play(function, deals=range(60), rules=SHORT, **settings):
        def call(process, method, turn, inputs):
            play.calls.append(len(inputs[0]))
            return function(*inputs), 0.0

        play.calls = []
        policy = agents.Policy(function, "raw", "legal", **settings)
        entrants = Entrant("mine", Kind.USER, "", policy=policy), RANDOM
        plan = Plan(rules, entrants, choose_lineups(2, rules.num_players), 1000, 0, 1.0)
        with monkeypatch.context() as patch:
            patch.setattr(BotProcess, "call", call)
            return Referee(rules).do(Task(plan.tables[1], deals))

    return play


def spoilt(value):
    return lambda seen, masks: np.where(unlucky(seen)[:, None], value, uniform(seen, masks))


def failing(cause, when=lambda seen: unlucky(seen).any()):
    def function(seen, masks):
        if when(seen):
            raise ForfeitError(cause, "told")
        return uniform(seen, masks)

    return function


def test_it_is_asked_for_all_its_games_at_once(play):
    chunk = play(uniform, range(200))
    assert max(play.calls) > 150
    assert len(play.calls) <= chunk.moves.max()
    assert [len(actions) for actions in chunk.actions.values()] == chunk.moves.tolist()
    assert chunk.decisions.sum() == chunk.moves.sum()


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (spoilt(np.nan), Cause.ILLEGAL_ACTION),
        (spoilt(-1.0), Cause.ILLEGAL_ACTION),
        (spoilt(1.0), Cause.ILLEGAL_ACTION),
        (lambda seen, masks: uniform(seen, masks)[~unlucky(seen)], Cause.ILLEGAL_ACTION),
        *((failing(cause), cause) for cause in (Cause.ERROR, Cause.TIMEOUT, Cause.CRASH)),
    ],
    ids=["NaN", "negative", "outside the mask", "shape", "exception", "hang", "crash"],
)
def test_a_fault_forfeits_the_same_games_however_they_are_batched(play, function, cause):
    sound, whole = play(uniform), play(function)
    apart = [play(function, range(deal, deal + 1)) for deal in range(60)]

    assert set(whole.cause.tolist()) == {0, cause}
    assert whole.cause.tolist() == [cause for chunk in apart for cause in chunk.cause]
    assert whole.actions == {
        game: moves for chunk in apart for game, moves in chunk.actions.items()
    }
    for game, actions in whole.actions.items():
        assert actions == sound.actions[game][: len(actions) if whole.cause[game] else None]
    at_fault = np.flatnonzero(whole.cause)
    assert (whole.forfeiter[at_fault] == 1).all()
    assert not whole.winners[at_fault, 1].any()


@pytest.mark.parametrize("good_calls", [0, 2])
def test_one_that_always_hangs_is_soon_given_up(play, good_calls):
    chunk = play(failing(Cause.TIMEOUT, lambda _: len(play.calls) > good_calls), range(500))
    assert (chunk.cause == Cause.TIMEOUT).all()
    assert len(play.calls) < 25


def test_one_that_is_too_slow_for_a_whole_batch_gets_smaller_ones_and_forfeits_nothing(play):
    sound = play(uniform)
    assert play(failing(Cause.TIMEOUT, lambda seen: len(seen) > 10)).actions == sound.actions
    assert sum(size > 10 for size in play.calls) < 10


def test_each_seat_keeps_its_own_state_while_other_games_fail(play):
    def counts(seen, masks, state):
        turn = (state % masks.sum(axis=1, keepdims=True)).astype(int)
        return masks & (masks.cumsum(axis=1) == turn + 1), state + 1

    def counts_or_raises(seen, masks, state):
        failing(Cause.ERROR)(seen, masks)
        return counts(seen, masks, state)

    settings = {"rules": SHORT.replace(num_players=3), "state_size": 1, "memory": "none"}
    sound, chunk = (
        play(function, range(24), **settings) for function in (counts, counts_or_raises)
    )
    finished = np.flatnonzero(chunk.cause == 0).tolist()
    assert 0 < len(finished) < len(chunk.cause)
    assert all(chunk.actions[game] == sound.actions[game] for game in finished)


def test_in_its_process_it_can_raise_hang_crash_or_talk_nonsense(notes):
    def moody(seen, masks):
        match notes.read_text():
            case "raise":
                raise KeyError("no such layer")
            case "hang":
                time.sleep(60)
            case "crash":
                os._exit(3)
        return {"probabilities": masks}

    plan = make_plan(
        Settings(SHORT, [agents.Policy(moody, "raw", "legal"), "random"], move_seconds=0.5)
    )
    with referee(plan.entrants[0], move_seconds=0.5) as play:
        for mood, cause, told in [
            ("raise", Cause.ERROR, "KeyError: 'no such layer'"),
            ("nonsense", Cause.ILLEGAL_ACTION, "must return an array, not dict"),
            ("hang", Cause.TIMEOUT, "in moody"),
            ("crash", Cause.CRASH, "exit code 3"),
        ]:
            notes.write_text(mood)
            chunks = play(range(1))
            assert [chunk.cause[0] for chunk in chunks] == [cause] * 2
            assert told in chunks[0].first_forfeits[0].traceback


def save_uniform_onnx(path):
    make, kinds = onnx.helper, onnx.TensorProto
    ports = {"observations": kinds.INT8, "masks": kinds.BOOL, "chances": kinds.FLOAT}
    *inputs, output = (make.make_tensor_value_info(*port, [None, None]) for port in ports.items())
    cast = make.make_node("Cast", ["masks"], ["chances"], to=kinds.FLOAT)
    graph = make.make_graph([cast], "uniform", inputs, [output])
    model = make.make_model(graph, ir_version=9, opset_imports=[make.make_opsetid("", 17)])
    make.set_model_props(model, {"observation": "raw", "actions": "legal"})
    onnx.save(model, path)


def test_an_onnx_file_plays_as_its_function_does_and_its_games_have_records(tmp_path, play):
    save_uniform_onnx(path := tmp_path / "my:net.onnx")
    folder = run(tmp_path / "run", [path, "random"]).folder
    path.unlink()
    record = game_record(folder, 7)

    assert record.players == ("random-v0", str(path)[-len(record.players[1]) :])
    assert bytes(map(SHORT.action_names.index, record.actions)) == play(uniform).actions[3]
    assert record.replay().outcome.scores == tuple(
        int(row["score"]) for row in rows(folder / "games.csv")[14:16]
    )


def test_it_plays_beside_a_bot_that_answers_one_question_at_a_time(tmp_path):
    save_uniform_onnx(path := tmp_path / "net.onnx")
    results = run(tmp_path / "run", [path, user("first")], deals=3)
    assert all(bot.decisions and not bot.forfeits for bot in results.standings)


def test_no_call_holds_two_games_of_one_deal(tmp_path, monkeypatch):
    seeds, dealt = [], StateArray.dealt
    monkeypatch.setattr(
        StateArray, "dealt", lambda rules, some: seeds.append(some) or dealt(rules, some)
    )
    sizes, lock = [], threading.Lock()
    policy = agents.Policy(
        lambda seen, masks: lock and (sizes.append(len(seen)) or masks), "raw", "legal"
    )
    run(tmp_path, [policy, policy, "random"], SHORT.replace(num_players=4), deals=7)

    assert max(sizes) == 7
    assert all(len(set(some.tolist())) == len(some) for some in seeds)
