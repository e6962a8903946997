"""A folder goes on, and grows, for the bots that played in it, and for no others."""

import dataclasses
import hashlib
import importlib
import json
import random
import shutil
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import agents
import kabooenv
from agents import description
from agents.exact import solve
from agents.network import weights
from experiments.cli import main
from experiments.tournament import Settings, entry, game_record, games_of, resume
from experiments.tournament.referee import Referee
from experiments.tournament.run import make_plan, play
from kabooenv import smallkaboo_v0
from kungfoodenv import kungfood_v0
from tests.experiments.tournament.runs import SHORT, contents, games_csv, rows, run

VERSION_1 = Path(__file__).with_name("version_1")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    yield
    for module in "tuned", "knobs":
        sys.modules.pop(module, None)


@pytest.fixture
def played(monkeypatch):
    """The bots and the deal of each game that is played anew."""
    games, do = [], Referee.do

    def noting(self, task):
        if task.stored is None:
            games.extend((tuple(task.table.names), deal) for deal in task.deals)
        return do(self, task)

    monkeypatch.setattr(Referee, "do", noting)
    return games


def first_actions(results):
    """Of the first bot in game 0, each as its place among the legal ones: 0 or -1."""
    record, places = game_record(results.folder, 0), set()
    env = kabooenv.env(**SHORT.options())
    env.reset(seed=record.seed)
    for action in map(SHORT.action_names.index, record.actions):
        legal = env.seat(env.agent_selection).legal_actions
        if env.agent_selection == "player_0" and len(legal) > 1:
            places.add({legal[0]: 0, legal[-1]: -1}[action])
        env.step(action)
    return places


def tuned(place):
    """It holds a lock, so it plays in this process."""

    class Tuned:
        def __init__(self):
            self.place, self.lock = place, threading.Lock()

        def act(self, seat):
            return seat.legal_actions[self.place]

    return Tuned()


@pytest.mark.parametrize("seats", [2, 3])
def test_a_grown_run_plays_only_what_it_lacks_and_ends_as_one_run_does(seats, played):
    rules, bots = SHORT.replace(num_players=seats), ["random", "heuristic"]
    before = run("grown", bots, rules, against=["random"] * (seats - 2)).plan.games
    settings = {"rules": rules, "deals": 8, "against": ["random"] * (seats - 2)}
    played.clear()
    grown = run("grown", [tuned(0), *bots], **settings)
    assert len(played) == grown.plan.games - before

    whole = run("whole", [tuned(0), *bots], **settings)
    for name in ("games.csv", "pairs.csv", "settings.json"):
        assert (grown.folder / name).read_bytes() == (whole.folder / name).read_bytes()
    assert [bot.decisions for bot in grown.standings] == [bot.decisions for bot in whole.standings]
    assert len({game for game, *_ in games_of("grown")}) == grown.plan.games


def test_a_folder_of_the_first_release_grows(played):
    old = shutil.copytree(VERSION_1, "old")
    grown = run(old, ["random", "random", "heuristic"], deals=4)
    assert len(played) == grown.plan.games - 6
    assert games_csv(grown) == games_csv(run("new", ["random", "random", "heuristic"], deals=4))


def test_seatings_that_a_new_bot_displaces_are_told_of(capsys):
    rules = SHORT.replace(num_players=3)
    run("grown", ["random"] * 4, rules, deals=1)
    grown = run("grown", ["random"] * 5, rules, deals=1)
    kept = sum(4 not in seating for seating in grown.plan.seatings)

    said = capsys.readouterr().err
    assert f"already holds {kept} of" in said
    assert f"{24 - kept} stored games no longer count" in said
    assert games_csv(grown) == games_csv(run("whole", ["random"] * 5, rules, deals=1))


def test_in_a_gauntlet_the_bots_meet_only_the_opponents():
    command = "tournament kaboo --players 2 --rule max_turns=4 --deals 3 --out run --bots"
    assert main([*command.split(), "random", "random", "--against", "heuristic", "random"]) == 0
    met = {
        frozenset([row["bot"], row["opponent"]])
        for row in rows(Path("run/pairs.csv"))
        if row["games"] != "0"
    }
    bots, opponents = ["random-v0", "random-v0 (2)"], ["heuristic-v0", "random-v0 (3)"]
    assert met == {frozenset([bot, opponent]) for bot in bots for opponent in opponents}


def test_a_run_that_was_grown_in_place_is_found_again_whole(played):
    settings = Settings(SHORT, ["random", "heuristic"], deals=2)
    with play(settings, or_more=True) as first:
        first.grow(5)
    with play(settings, or_more=True) as again:
        assert (again.folder, again.plan.deals, len(played)) == (first.folder, 5, 10)


def test_another_instance_is_another_bot_and_an_equal_one_is_the_same():
    one, other, again = (run(None, [tuned(place), "random"]) for place in (0, -1, 0))

    assert one.folder == again.folder != other.folder
    assert (first_actions(one), first_actions(other)) == ({0}, {-1})

    before = contents(one.folder)
    with pytest.raises(ValueError, match=r"the bot Tuned has changed: it plays game 0 otherwise"):
        run(one.folder, [tuned(-1), "random"])
    assert contents(one.folder) == before


def test_a_bot_that_loads_the_newest_file_on_first_use_is_known_by_its_play():
    Path("tuned.py").write_text(
        "import functools, glob, safetensors.numpy\n"
        "newest = functools.cache(lambda: safetensors.numpy.load_file(max(glob.glob('net-*'))))\n"
        "act = lambda seat: seat.legal_actions[newest()['place'].item()]"
    )
    safetensors.numpy.save_file({"place": np.array([0])}, "net-1")
    before = run(None, ["tuned:act", "random"])
    safetensors.numpy.save_file({"place": np.array([-1])}, "net-2")
    after = run(None, ["tuned:act", "random"])

    assert (first_actions(before), first_actions(after)) == ({0}, {-1})


def test_a_changed_source_must_repeat_every_game_and_a_mended_fault_is_a_change(monkeypatch):
    monkeypatch.setattr(resume, "ENOUGH_GAMES", 10)
    bot, settings = tuned(0), {"deals": 15}
    asked = []
    bot.act = lambda seat: asked.append(1) or seat.legal_actions[0]
    run("run", [bot, "random"], **settings)
    whole = len(asked)
    run("run", [bot, "random"], **settings)
    assert whole / 4 < len(asked) - whole < whole / 2

    path, _ = Path("run/settings.json"), asked.clear()
    fields = json.loads(path.read_text())
    fields["bots"][0]["sha256"] = "of another source"
    path.write_text(json.dumps(fields))
    run("run", [bot, "random"], **settings)
    assert len(asked) == whole

    run("faulty", [tuned(99), "random"])
    with pytest.raises(ValueError, match="has changed"):
        run("faulty", [tuned(0), "random"])


def test_a_bot_that_never_repeats_goes_on_only_on_the_users_word():
    bot = tuned(0)
    bot.act = lambda seat: random.SystemRandom().choice(seat.legal_actions)
    first = rows(run("run", [bot, "random"]).folder / "games.csv")
    with pytest.raises(ValueError, match="--same-bots"):
        run("run", [bot, "random"])
    run("run", [bot, "random"], deals=6, same_bots=True)
    assert rows(Path("run/games.csv"))[: len(first)] == first


def test_a_policy_that_draws_from_a_global_generator_repeats_and_grows():
    lock = threading.Lock()
    noisy = agents.Policy(
        lambda seen, masks: lock and masks * np.random.random(masks.shape), "raw", "legal"
    )
    run("run", [noisy, "random"], deals=120)
    assert run("run", [noisy, "random"], deals=130).plan.games == 260


@pytest.mark.parametrize(
    "source",
    [
        "import knobs\ndef act(seat): return seat.legal_actions[knobs.PLACE]",
        "def act(seat):\n import knobs\n return seat.legal_actions[knobs.PLACE]",
        "import knobs\ndef act(seat): return seat.legal_actions[knobs.place()]",
        "import knobs, threading\nL = threading.Lock()\n"
        "def act(seat): return L and seat.legal_actions[knobs.PLACE]",
    ],
    ids=["read", "imported late", "behind a cache", "beside a lock"],
)
def test_a_global_that_was_changed_in_this_process_counts(source):
    cached = "import functools\n@functools.cache\ndef place(): return PLACE\n"
    Path("knobs.py").write_text("PLACE = 0\n" + cached * ("place()" in source))
    Path("tuned.py").write_text(source)
    importlib.import_module("tuned")
    importlib.import_module("knobs").PLACE = -1
    assert first_actions(run(None, ["tuned:act", "random"])) == {-1}


def test_a_bot_plays_alike_by_name_as_a_copy_and_in_this_process():
    Path("tuned.py").write_text(
        "from random import choice\ndef act(seat): return choice(seat.legal_actions)"
    )
    by_name = run("name", ["tuned:act", "random"])
    module = importlib.import_module("tuned")
    as_copy = run("copy", ["tuned:act", "random"])
    module.act.lock, before = threading.Lock(), random.getstate()
    here = run("here", ["tuned:act", "random"])

    assert as_copy.plan.entrants[0].pickled
    assert here.plan.entrants[0].here is module.act
    assert games_csv(by_name) == games_csv(as_copy) == games_csv(here)
    assert random.getstate() == before


def save(path, bias, command=""):
    layers = weights.blank_layers(SHORT)
    layers.view(np.float32)[:] = bias
    weights.save(path, SHORT, weights.Network(layers, SHORT.options(), command, 0, 0))


def test_weights_are_known_by_their_layers_under_any_name():
    save(path := "my:network", 0.0)
    folder = run(None, [path, "heuristic"]).folder
    save(path, 0.0, "made in another way")
    assert run(None, [path, "heuristic"]).folder == folder
    assert game_record(folder, 0).players == (path, "heuristic-v0")

    save(path, 0.5)
    for read in (lambda: run(folder, [path, "heuristic"]), lambda: game_record(folder, 0)):
        with pytest.raises(ValueError, match="my:network has changed"):
            read()


def test_a_strategy_plays_as_an_object_and_as_a_file():
    rules = smallkaboo_v0.Rules(max_turns=1)
    (strategy := solve(rules, target=0.1)).save("solved.safetensors")
    records = [
        game_record(run(None, [bot, "random"], rules).folder, 3)
        for bot in (strategy, "solved.safetensors")
    ]
    assert records[0].actions == records[1].actions != ()


def test_weights_keep_their_temperature():
    save("net.safetensors", 0.0)
    best, drawn, again = (run(None, [f"net.safetensors{at}", "random"]) for at in ("", "@1", "@1"))
    assert best.folder != drawn.folder == again.folder
    assert game_record(best.folder, 0).actions != game_record(drawn.folder, 0).actions


def test_a_run_that_knows_weights_by_their_bytes_goes_on(monkeypatch):
    save(path := "net.safetensors", 0.0)
    with monkeypatch.context() as at_first:
        at_first.setattr(entry, "_network_digest", lambda file: hashlib.sha256(file).hexdigest())
        folder = run(None, [path, "random"]).folder
    monkeypatch.delattr(Referee, "do")

    assert run(None, [path, "random"]).folder == run(folder, [path, "random"]).folder == folder
    assert game_record(folder, 0).players[0] == path


@pytest.fixture
def add_version(monkeypatch):
    def add():
        now = description.describe(SHORT.game)
        later = dataclasses.replace(now, bots={**now.bots, "heuristic-v1": description.Random()})
        monkeypatch.setitem(description._DESCRIPTIONS, SHORT.game.id, later)

    return add


@pytest.mark.parametrize("out", [None, "run"])
@pytest.mark.parametrize("says_how_given", [True, False], ids=["now", "first release"])
def test_a_bare_name_goes_on_with_the_version_that_it_stood_for(out, says_how_given, add_version):
    bots = ["heuristic", "random", "heuristic"]
    first = run(out, bots)
    games = (first.folder / "games.csv").read_bytes()
    if not says_how_given:
        settings = first.folder / "settings.json"
        settings.write_text(settings.read_text().replace('"given"', '"unknown"'))
    (first.folder / "games.csv").unlink()
    (first.folder / "journal.sqlite").write_bytes(b"")
    add_version()

    again = run(out, bots, anchor="heuristic")
    assert (again.folder, again.anchor) == (first.folder, "heuristic-v0")
    assert (again.folder / "games.csv").read_bytes() == games
    assert run(None, bots, seed=1).plan.names == ["heuristic-v1", "random-v0", "heuristic-v1 (2)"]
    with pytest.raises(ValueError, match="its bots are heuristic-v0"):
        run(first.folder, ["heuristic-v1", "random", "heuristic"])


def test_a_bare_name_does_not_take_over_a_run_of_a_named_version(add_version):
    add_version()
    named = run(None, ["heuristic-v0", "random"])
    assert run(None, ["heuristic", "random"]).folder != named.folder


def test_an_option_that_came_later_changes_an_id_only_if_it_is_used():
    rules = kungfood_v0.Rules(num_players=2)
    plan, outright = (
        make_plan(Settings(rules.replace(victory=victory), ["random"] * 2))
        for victory in ("lead", "outright")
    )
    released = plan.to_fields()
    del released["options"]["victory"]
    assert plan.id == hashlib.sha256(json.dumps(released).encode()).hexdigest()[:12] != outright.id


@pytest.mark.parametrize("out", ["", "--out run"])
def test_a_bare_game_goes_on_with_the_version_of_a_stored_run(out):
    command = f"--players 2 --rule max_turns=4 --bots random random {out} --deals".split()
    assert main(["tournament", "kungfood-v0", *command, "2"]) == 0
    (folder,) = [Path("run")] if out else Path("runs").iterdir()
    folder = folder.rename(str(folder).replace("-v0", ""))  # as the first releases named it
    (folder / "games.csv").unlink()

    assert main(["tournament", "kungfood", *command, "2"]) == 0
    assert rows(folder / "games.csv")[0]["game_version"] == "kungfood-v0"
    assert main(["tournament", "kungfood", *command, "3"]) == 0
    assert bool(list(Path().glob("runs/kungfood-v1-*"))) == (not out)


def test_names_stay_unique_whatever_a_file_is_called():
    save("a", 0.0)
    save("a (2)", 0.0)
    assert make_plan(Settings(SHORT, ["a (2)", "a", "a"])).names == ["a (2)", "a", "a (3)"]
