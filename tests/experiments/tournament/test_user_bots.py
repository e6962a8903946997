import contextlib
import shutil
import time

import numpy as np
import psutil
import pytest

from cardtable.core.state_array import StateArray
from experiments.tournament import Settings, game_record
from experiments.tournament.chunk import Cause
from experiments.tournament.hosting.clock import GRACE_SECONDS, LINGER_SECONDS
from experiments.tournament.lineups import choose_lineups
from experiments.tournament.plan import Entrant, Kind, Plan
from experiments.tournament.referee import Referee
from experiments.tournament.run import make_plan
from tests.experiments.tournament.runs import SHORT, has_ended, rows, run, user, wait_until

RANDOM = Entrant("random", Kind.BUILT_IN, "random")


def referee(bot, rules=SHORT, move_seconds=60.0):
    """Of one of the test bots against `random`."""
    entrants = Entrant(bot, Kind.USER, user(bot)), RANDOM
    plan = Plan(rules, entrants, choose_lineups(2, rules.num_players), 100, 0, move_seconds)
    return contextlib.closing(Referee(plan))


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
    with referee(bot, move_seconds=0.5 if cause is Cause.TIMEOUT else 60) as playing:
        chunk = playing.play(range(1))

    assert chunk.cause.tolist() == [0, cause]
    assert chunk.winners[1].tolist() == [True, False]
    (forfeit,) = chunk.first_forfeits
    assert forfeit[:4] == (1, 1, 0, cause)
    assert told in forfeit.traceback
    assert "bot_host" not in forfeit.traceback


def test_the_watchdog_of_one_call_spares_a_bot_that_waits_for_the_next():
    with referee("first", move_seconds=0.5) as playing:
        playing.play(range(1))
        time.sleep(0.5 + GRACE_SECONDS + 3 * LINGER_SECONDS)
        assert playing.play(range(1)).first_forfeits == []


def test_a_bot_plays_on_after_its_process_has_ended():
    with referee("ends_its_process") as playing:
        assert playing.play(range(2)).cause.tolist() == [0, Cause.CRASH] * 2


def test_a_bot_forfeits_with_all_its_seats():
    with referee("CannotBeMade", SHORT.replace(num_players=4)) as playing:
        chunk = playing.play(range(1))
    assert np.array_equal(chunk.winners, playing.plan.seatings == 1)
    assert chunk.first_forfeits[0].traceback.endswith("OSError: no model file")


def test_a_bot_that_is_killed_from_outside_forfeits_nothing(notes):
    with referee("killed_once") as playing:
        assert not playing.play(range(1)).cause.any()
    assert notes.exists()


def test_compiling_is_not_thinking():
    with referee("compiles", move_seconds=0.5) as playing:
        assert not playing.play(range(1)).cause.any()


def test_what_a_bot_prints_goes_to_standard_error(capfd):
    with referee("chatty") as playing:
        assert not playing.play(range(1)).cause.any()
    printed = capfd.readouterr()
    assert printed.out == ""
    assert "thinking aloud" in printed.err


def test_a_class_is_made_anew_for_each_seat_of_each_game():
    with referee("Forgetful", SHORT.replace(num_players=4, max_turns=8)) as playing:
        chunk = playing.play(range(2))
    assert chunk.first_forfeits == []
    assert chunk.decisions[0] > 2 * len(chunk.moves)


def test_the_process_of_a_bot_holds_no_true_game_and_no_seed(notes):
    with referee("spy", SHORT.replace(max_turns=1)) as playing:
        playing.play(range(1))
    seed = playing.plan.deal_seed(0)
    deal = StateArray.dealt(SHORT, seed).games
    assert seed.tobytes() in deal.tobytes()

    seen = [bytes.fromhex(line) for line in notes.read_text().split()]
    assert seen
    assert not any(seed.tobytes() in state or deal["face"].tobytes() in state for state in seen)


def test_global_generators_repeat_in_any_process_and_order():
    with referee("dice") as one, referee("dice") as another:
        whole, last = one.play(range(4)).actions, another.play(range(3, 4)).actions
    assert last == {game: whole[game] for game in (6, 7)}
    assert len({tuple(actions) for actions in whole.values()}) == 8


def test_torch_is_seeded_even_if_it_is_imported_in_a_game():
    with referee("imports_torch_late", move_seconds=0.5) as playing:
        while_importing, afterwards = (playing.play(range(2)) for _ in range(2))
    assert not while_importing.cause.any()
    assert while_importing.actions == afterwards.actions
    assert while_importing.played_by is not None


@pytest.mark.parametrize("is_killed", [False, True], ids=["closed", "kill -9"])
def test_what_a_bot_starts_ends_with_it(notes, is_killed):
    with referee("starts_children") as playing:
        assert playing.play(range(1)).played_by is None  # what they do is not known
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
        child for child in psutil.Process().children() if "bot_host" in str(child.cmdline())
    ]


def test_a_class_that_cannot_be_imported_plays_too(tmp_path):
    class Local:
        def act(self, seat):
            return seat.legal_actions[-1]

    results = run(tmp_path, [Local, "random"])
    assert {bot.bot: bot.forfeits for bot in results.standings} == {"Local": 0, "random-v0": 0}


def test_a_bot_whose_source_has_changed_is_another_bot(own_folder, tmp_path):
    plan = run(tmp_path / "run", ["my_bot:act", "random"]).plan
    (own_folder / "my_helper.py").write_text("def act(seat): return seat.legal_actions[-1]")

    with pytest.raises(ValueError, match="the bot my_bot:act has changed"):
        run(tmp_path / "run", ["my_bot:act", "random"])
    with (
        contextlib.closing(Referee(plan)) as in_mid_run,
        pytest.raises(ValueError, match="not the one that this tournament began with"),
    ):
        in_mid_run.play(range(1))


def test_a_bot_travels_to_a_worker_that_lacks_its_files(own_folder):
    plan = make_plan(Settings(SHORT, ["my_bot:act", "random"]))
    assert sorted(plan.entrants[0].files) == ["my_bot.py", "my_helper.py"]
    shutil.rmtree(own_folder)
    with contextlib.closing(Referee(plan)) as elsewhere:
        assert not elsewhere.play(range(1)).cause.any()


def test_a_module_that_ends_its_process_on_import_is_refused(own_folder):
    (own_folder / "my_helper.py").write_text("import os; os._exit(4)")
    with pytest.raises(ValueError, match=r"'my_bot:act' could not be loaded: .*exit code 4"):
        make_plan(Settings(SHORT, ["my_bot:act", "random"]))


def test_a_bot_reads_in_its_process_what_it_would_in_an_environment(notes):
    rules = SHORT.replace(num_players=4, max_turns=9)
    entrants = Entrant("Reads", Kind.USER, user("Reads")), RANDOM
    plan = Plan(rules, entrants, choose_lineups(2, 4), 1, 0, 60.0)
    with contextlib.closing(Referee(plan)) as playing:
        chunk = playing.play(range(1))
    expected = []
    for game, actions in chunk.actions.items():
        env, kept = rules.game.make_env(**rules.options()), {}
        env.reset(seed=int(plan.deal_seed(game)))
        for action in actions:
            seat = env.seat(env.agent_selection)
            if plan.seating_of(game)[seat.index] == 0:
                expected += [ascii(kept[seat.index].text())] if seat.index in kept else []
                kept[seat.index] = seat
            env.step(action)
    assert notes.read_text().splitlines() == expected != []
