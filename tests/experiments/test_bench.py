"""The benchmark's arithmetic and its report. No speed is tested."""

import pytest

import kabooenv
from cardtable.compiler import processor
from experiments.bench import Bench, bench, costs, peers, run
from experiments.bench.timing import Contender
from experiments.cli import main


def test_a_ratio_compares_turn_with_turn():
    ours = Contender("ours", 1, None, steps=[30, 3, 60])
    theirs = Contender("theirs", 1, None, steps=[10, 1, 5])
    assert (ours.steps_a_second, ours.ratio_to(theirs)) == (30, 3)


def test_the_report_names_what_is_missing(monkeypatch, capsys):
    def absent():
        raise ImportError

    present = Contender(peers.PGX, 34, lambda: (1, 1))
    monkeypatch.setattr(peers, "PEERS", {peers.PGX: lambda: present, peers.OPEN_SPIEL: absent})
    monkeypatch.setattr(run, "BATCH", 8)
    monkeypatch.setattr(run.ours, "WARM_STEPS", 2)
    monkeypatch.setattr(run, "LARGE_BATCH", 16)
    timed = bench(Bench(turns=2, seconds=0.001))
    printed = capsys.readouterr().out
    assert all(len(contender.steps) == 2 for contender in timed)
    assert "batch / Pgx" in printed
    assert "batch / OpenSpiel" not in printed
    assert all(name in printed for name in run.TARGETS if "PettingZoo" not in name)
    assert f"({processor.name()})" in printed
    assert "Not installed: OpenSpiel gin_rummy." in printed


def test_memory_is_that_of_the_batch_and_not_of_the_process_that_asks():
    ballast = bytearray(b"x") * 500_000_000
    printed = costs._run(kabooenv.Rules(), costs._MEMORY, size=20_000, steps=0)[1]
    assert 20_000 * kabooenv.engine.STATE.itemsize < int(printed.split()[0]) < len(ballast)


@pytest.mark.parametrize("flags", [["--turns", "0"], ["--seconds", "nan"]])
def test_bad_settings_are_named(flags, capsys):
    assert main(["bench", *flags]) != 0
    assert flags[0][2:] in capsys.readouterr().err
