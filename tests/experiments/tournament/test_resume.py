"""A folder goes on for the bots that played in it, and for no others."""

import dataclasses
import hashlib
import importlib
import json
import sys
from pathlib import Path

import numpy as np
import pytest

import kabooenv
import kungfoodenv
from agents import description
from agents.network import weights
from experiments.tournament import Settings, game_record
from experiments.tournament.hosting import entry
from experiments.tournament.playing import dispatch
from experiments.tournament.run import make_plan
from tests.experiments.tournament.runs import SHORT, contents, run

CHECKED = "stored games again"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("tuned", None)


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
    class Tuned:
        def __init__(self):
            self.place = place

        def act(self, seat):
            return seat.legal_actions[self.place]

    return Tuned()


def test_another_instance_is_another_bot_and_an_equal_one_is_the_same(capsys):
    one, other, again = (run(None, [tuned(place), "random"]) for place in (0, -1, 0))

    assert one.folder == again.folder != other.folder
    assert (first_actions(one), first_actions(other)) == ({0}, {-1})
    assert capsys.readouterr().err == "The folder already holds 10 of the 10 games.\n"

    before = contents(one.folder)
    with pytest.raises(ValueError, match=r"different run .a bot has changed: Tuned plays game 0"):
        run(one.folder, [tuned(-1), "random"])
    assert contents(one.folder) == before


def test_a_global_that_was_changed_after_import_reaches_the_worker():
    Path("tuned.py").write_text("PLACE = 0\ndef act(seat): return seat.legal_actions[PLACE]")
    module = importlib.import_module("tuned")
    module.PLACE = -1
    assert first_actions(run(None, [module.act, "random"])) == {-1}


def test_a_file_read_on_import_is_part_of_the_bot():
    Path("tuned.py").write_text("N = int(open('n').read())\nact = lambda s: s.legal_actions[N]")
    Path("n").write_text("0")
    before = run(None, ["tuned:act", "random"])
    Path("n").write_text("-1")

    assert first_actions(run(None, ["tuned:act", "random"])) == {-1}
    with pytest.raises(ValueError, match="reads files that are not those"):
        dispatch.play_chunk(before.plan, range(1), dispatch.installed_code(SHORT))


def test_a_bot_that_reads_a_file_as_it_plays_is_known_by_its_games(capsys):
    Path("tuned.py").write_text("act = lambda seat: seat.legal_actions[int(open('n').read())]")
    runs = []
    for place in ("0", "0", "-1"):
        Path("n").write_text(place)
        runs.append(run(None, ["tuned:act", "random"]))

    assert runs[0].folder == runs[1].folder != runs[2].folder
    assert first_actions(runs[2]) == {-1}
    assert capsys.readouterr().err.count(CHECKED) == 2

    run(runs[0].folder, ["tuned:act", "random"], same_bots=True)
    assert CHECKED not in capsys.readouterr().err


def test_a_copy_of_a_global_generator_is_not_sent_in_its_place():
    from random import choice

    assert entry.cloudpickle.loads(entry._dumps(choice)) == choice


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
    monkeypatch.setattr(dispatch, "play_chunk", None)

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
    rules = kungfoodenv.Rules(num_players=2)
    plan, outright = (
        make_plan(Settings(rules.replace(victory=victory), ["random"] * 2))
        for victory in ("lead", "outright")
    )
    released = plan.to_fields()
    del released["options"]["victory"]
    assert plan.id == hashlib.sha256(json.dumps(released).encode()).hexdigest()[:12] != outright.id


def test_names_stay_unique_whatever_a_file_is_called():
    save("a", 0.0)
    save("a (2)", 0.0)
    assert make_plan(Settings(SHORT, ["a (2)", "a", "a"])).names == ["a (2)", "a", "a (3)"]
