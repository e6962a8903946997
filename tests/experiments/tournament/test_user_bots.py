import shutil
import threading
import time

import numpy as np
import psutil
import pytest

from cardtable.core.state_array import StateArray
from experiments.tournament import Settings, game_record
from experiments.tournament.chunk import Cause
from experiments.tournament.hosting.host import GRACE_SECONDS
from experiments.tournament.plan import Entrant, Kind
from experiments.tournament.run import make_plan
from tests.experiments.tournament import runs
from tests.experiments.tournament.runs import SHORT, has_ended, rows, run, user, wait_until


def referee(bot, rules=SHORT, **settings):
    """Of one of the test bots against `random`."""
    return runs.referee(Entrant(bot, Kind.USER, user(bot)), rules=rules, **settings)


def causes(chunks):
    return [cause for chunk in chunks for cause in chunk.cause.tolist()]


@pytest.fixture
def own_folder(tmp_path, monkeypatch):
    """A bot in two files, as a user has it."""
    folder = tmp_path / "mine"
    folder.mkdir()
    (folder / "my_bot.py").write_text("from my_helper import act")
    (folder / "my_helper.py").write_text("def act(seat): return seat.legal_actions[0]")
    monkeypatch.syspath_prepend(folder)
    return folder


@pytest.mark.parametrize(
    ("bot", "cause", "told"),
    [
        ("raises", Cause.ERROR, "in raises\n    raise KeyError(HOSTILE)"),
        ("exits", Cause.ERROR, "SystemExit: 0"),
        ("illegal", Cause.ILLEGAL_ACTION, "is not legal now; the legal actions are"),
        ("answers_in_words", Cause.ILLEGAL_ACTION, "'pass' is not an action"),
        ("loops", Cause.TIMEOUT, "in loops"),
        ("ignores_the_alarm", Cause.TIMEOUT, "the limit is 0.5 s"),
        ("hangs_in_c", Cause.TIMEOUT, "in hangs_in_c"),
        ("ends_its_process", Cause.CRASH, "exit code 0"),
        ("segfaults", Cause.CRASH, "in segfaults"),
        ("always_killed", Cause.CRASH, "killed by signal 9"),
    ],
)
def test_a_fault_forfeits_its_game_and_no_other(bot, cause, told):
    with referee(bot, move_seconds=0.5 if cause is Cause.TIMEOUT else 60) as play:
        _, chunk = chunks = play(range(1))

    assert causes(chunks) == [0, cause]
    assert chunk.winners[0].tolist() == [True, False]
    (forfeit,) = chunk.first_forfeits
    assert forfeit[:4] == (0, 1, 0, cause)
    assert told in forfeit.traceback
    assert "host.py" not in forfeit.traceback
    assert forfeit.traceback.count("most recent call") <= 1


def test_the_watchdog_of_one_call_spares_a_bot_that_waits_for_the_next():
    with referee("first", move_seconds=0.5) as play:
        play(range(1))
        time.sleep(0.5 + GRACE_SECONDS + 0.3)
        assert not any(causes(play(range(1))))


def test_a_bot_plays_on_after_its_process_has_ended():
    with referee("ends_its_process") as play:
        assert causes(play(range(1)) + play(range(1))) == [0, Cause.CRASH] * 2


def test_a_bot_forfeits_with_all_its_seats():
    with referee("CannotBeMade", SHORT.replace(num_players=4)) as play:
        chunks = play(range(1))
    assert np.array_equal([chunk.winners[0] for chunk in chunks], play.plan.seatings == 1)
    assert chunks[0].first_forfeits[0].traceback.endswith("OSError: no model file")


def test_a_bot_that_is_killed_from_outside_forfeits_nothing(notes):
    with referee("killed_once") as play:
        assert not any(causes(play(range(1))))
    assert notes.exists()


def test_compiling_is_not_thinking():
    with referee("compiles", move_seconds=0.5) as play:
        assert not any(causes(play(range(1))))


def test_what_a_bot_prints_goes_to_standard_error(capfd):
    with referee("chatty") as play:
        assert not any(causes(play(range(1))))
    printed = capfd.readouterr()
    assert printed.out == ""
    assert "thinking aloud" in printed.err


def test_a_class_is_made_anew_for_each_seat_of_each_game():
    with referee("Forgetful", SHORT.replace(num_players=4, max_turns=8)) as play:
        chunks = play(range(2))
    assert not any(causes(chunks))
    assert all(chunk.decisions[0] > 4 for chunk in chunks)


def test_the_process_of_a_bot_holds_no_true_game_and_no_seed(notes):
    with referee("spy", SHORT.replace(max_turns=1)) as play:
        play(range(1))
    seed = play.plan.deal_seed(0)
    deal = StateArray.dealt(SHORT, seed).games
    assert seed.tobytes() in deal.tobytes()

    seen = [bytes.fromhex(line) for line in notes.read_text().split()]
    assert seen
    assert not any(seed.tobytes() in state or deal["face"].tobytes() in state for state in seen)


def test_global_generators_repeat_in_any_process_and_order():
    with referee("dice") as one, referee("dice") as another:
        whole, last = one(range(4)), another(range(3, 4))
    assert [chunk.actions[3] for chunk in last] == [chunk.actions[3] for chunk in whole]
    assert len({actions for chunk in whole for actions in chunk.actions.values()}) == 8


def test_torch_is_seeded_even_if_it_is_imported_in_a_game():
    with referee("imports_torch_late", move_seconds=0.5) as play:
        while_importing, afterwards = (play(range(2)) for _ in range(2))
    assert not any(causes(while_importing))
    assert while_importing[0].actions == afterwards[0].actions


@pytest.mark.parametrize("is_killed", [False, True], ids=["closed", "kill -9"])
def test_what_a_bot_starts_ends_with_it(notes, is_killed):
    with referee("starts_children") as play:
        play(range(1))
        bot, *children = (psutil.Process(int(pid)) for pid in notes.read_text().split())
        assert not any(map(has_ended, children))
        if is_killed:
            bot.kill()
            wait_until(lambda: all(map(has_ended, children)))
    wait_until(lambda: all(map(has_ended, children)))


def test_games_of_a_bot_that_never_repeats_have_records_even_if_forfeited(tmp_path):
    results = run(tmp_path, [user("entropy"), user("raises")], deals=3)
    games = rows(tmp_path / "games.csv")

    assert [standing.forfeits for standing in results.standings] == [0, 3]
    assert [forfeit.game for forfeit in results.first_forfeits] == [0]
    assert [(row["win"], row["score"], row["ended_by"], row["forfeit"]) for row in games[:2]] == [
        ("1", "", "error", "0"),
        ("0", "", "error", "1"),
    ]
    forfeited, whole = (game_record(tmp_path, game).replay() for game in (4, 5))
    assert (forfeited.outcome, forfeited.agent_selection) == (None, "player_1")
    assert whole.outcome.scores == tuple(int(row["score"]) for row in games[10:])
    assert not [
        child for child in psutil.Process().children() if "hosting.host" in str(child.cmdline())
    ]


def test_a_source_that_changes_during_a_run_stops_it(own_folder):
    entrant, _ = make_plan(Settings(SHORT, ["my_bot:act", "random"])).entrants
    assert sorted(entrant.files) == ["my_bot.py", "my_helper.py"]
    (own_folder / "my_helper.py").write_text("def act(seat): return seat.legal_actions[-1]")
    with runs.referee(entrant) as play, pytest.raises(ValueError, match="not the one that this"):
        play(range(1))

    shutil.rmtree(own_folder)  # as on a worker that lacks it, to which it travels
    with runs.referee(entrant) as play:
        assert not any(causes(play(range(1))))


def test_an_async_bot_is_refused_with_the_remedy():
    class Waits:
        async def act(self, seat):
            return 0

    for bot in Waits, Waits(), Waits().act:
        with pytest.raises(ValueError, match=r"is async.*TextBot"):
            make_plan(Settings(SHORT, [bot, "random"]))


def test_a_bot_that_holds_a_lock_plays_here_within_the_time_limit(tmp_path):
    never = threading.Event()

    def waits(seat):
        return never.wait(60) if seat.index else seat.legal_actions[0]

    run(tmp_path, [waits, "random"], deals=1, move_seconds=0.5, workers=2)
    never.set()
    endings = [row["ended_by"] for row in rows(tmp_path / "games.csv")]
    assert endings[0] != endings[-1] == "timeout"


def test_a_module_that_ends_its_process_on_import_is_refused(own_folder):
    (own_folder / "my_helper.py").write_text("import os; os._exit(4)")
    with pytest.raises(ValueError, match=r"'my_bot:act' could not be loaded: .*exit code 4"):
        make_plan(Settings(SHORT, ["my_bot:act", "random"]))


def test_a_bot_reads_in_its_process_what_it_would_in_an_environment(notes):
    rules = SHORT.replace(num_players=4, max_turns=9)
    with referee("Reads", rules) as play:
        plan, chunks = play.plan, play(range(1))
    expected = []
    for game, actions in enumerate(chunk.actions[0] for chunk in chunks):
        env, kept = rules.game.make_env(**rules.options()), {}
        env.reset(seed=int(plan.deal_seed(game)))
        for action in actions:
            seat = env.seat(env.agent_selection)
            if plan.seating_of(game)[seat.index] == 0:
                expected += [ascii(kept[seat.index].text())] if seat.index in kept else []
                kept[seat.index] = seat
            env.step(action)
    assert notes.read_text().splitlines() == expected != []
