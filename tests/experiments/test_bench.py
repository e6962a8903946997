"""The benchmark's arithmetic and its report. No speed is tested."""

import pkgutil
from pathlib import Path

import pytest

import kabooenv
from experiments.bench import costs, peers, run, speed
from experiments.bench.timing import Contender
from experiments.cli import main


def test_a_ratio_compares_turn_with_turn():
    ours, theirs = Contender(1, None, steps=[30, 3, 60]), Contender(1, None, steps=[10, 1, 5])
    assert (ours.steps_a_second, ours.ratio_to(theirs)) == (30, 3)


def test_the_report_names_what_is_missing(monkeypatch, capsys):
    def absent():
        raise ImportError

    present = Contender(34, lambda: 1)
    monkeypatch.setattr(peers, "PEERS", {peers.PGX: lambda: present, peers.ENVPOOL: absent})
    for size in "BATCH", "LARGE_BATCH", "LEARNERS":
        monkeypatch.setattr(speed, size, 8)
    monkeypatch.setattr(speed.ours, "WARM_STEPS", 2)
    assert main(["bench", "--turns", "2", "--seconds", "0.001"]) == 0
    printed = capsys.readouterr().out
    assert len(present.steps) == 2
    assert ("/ Pgx" in printed, "/ EnvPool" in printed) == (True, False)
    assert "Not installed: EnvPool" in printed


def test_a_section_runs_alone_and_none_is_left_out(monkeypatch, capsys):
    monkeypatch.setattr(costs, "memory", lambda: [("a question", "its figure")])
    assert main(["bench", "memory"]) == 0
    printed = capsys.readouterr().out
    assert ("its figure" in printed, "steps/s" in printed) == (True, False)
    for path in Path(run.__file__).parent.glob("*.py"):
        if "\ndef rows(" in path.read_text("utf-8"):
            assert pkgutil.resolve_name(f"experiments.bench.{run.SECTIONS[path.stem]}")


def test_memory_is_that_of_the_batch_and_not_of_the_process_that_asks():
    ballast = bytearray(b"x") * 500_000_000
    used = costs._printed("kaboo", costs._MEMORY, size=20_000, steps=0)[0]
    assert 20_000 * kabooenv.engine.STATE.itemsize < used < len(ballast)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [(["--turns", "0"], "turns"), (["--seconds", "nan"], "seconds"), (["sped"], "'speed'")],
)
def test_bad_settings_are_named(arguments, named, capsys):
    assert main(["bench", *arguments]) != 0
    assert named in capsys.readouterr().err
