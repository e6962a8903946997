"""However and wherever a tournament is played, its games.csv is the same."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from pathlib import Path

import distributed
import psutil
import pytest

from experiments.tournament import cluster, pools
from tests.experiments.tournament.runs import SHORT, has_ended, run, user, wait_until

BOTS, DEALS = [user("slow_dice"), "random", "random"], 60
POLICY = "tests.experiments.tournament.policies:policy"
ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="module")
def on_one_worker(tmp_path_factory):
    return (
        run(tmp_path_factory.mktemp("one"), BOTS, deals=DEALS).folder / "games.csv"
    ).read_bytes()


@contextlib.contextmanager
def command(folder):
    """The tournament on two workers, once it has saved some games."""
    arguments = f"tournament kaboo --players 2 --rule max_turns=4 --deals {DEALS} --workers 2"
    with psutil.Popen(
        [
            sys.executable,
            "-m",
            "experiments.cli",
            *arguments.split(),
            f"--out={folder}",
            "--bots",
            *BOTS,
        ],
        cwd=ROOT,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell's background job, which these tests may be, ignores Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            wait_for_games(folder)
            yield process
        finally:
            if process.poll() is None:
                process.kill()


def dask_cluster(**settings):
    return distributed.LocalCluster(
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        **settings,
    )


def wait_for_games(folder):
    journal, pages_when_empty = folder / "journal.sqlite", 3
    wait_until(lambda: journal.exists() and journal.stat().st_size > 4096 * pages_when_empty)


def test_a_worker_that_dies_costs_no_games(tmp_path, on_one_worker):
    with command(tmp_path) as process:
        workers = [child for child in process.children() if "spawn_main" in str(child.cmdline())]
        assert len(workers) == 2
        workers[0].kill()
        assert process.communicate() == (None, "")
        assert process.returncode == 0
    assert (tmp_path / "games.csv").read_bytes() == on_one_worker


@pytest.mark.parametrize("by_ctrl_c", [False, True], ids=["kill -9", "Ctrl-C"])
def test_a_stopped_run_leaves_no_process_and_goes_on(tmp_path, on_one_worker, by_ctrl_c, capsys):
    with command(tmp_path) as process:
        family = process.children(recursive=True)
        if by_ctrl_c:
            os.killpg(process.pid, signal.SIGINT)
            _, complaint = process.communicate()
            assert process.returncode == 130
            assert "The games so far are saved" in complaint
            assert "Traceback" not in complaint
        else:
            process.kill()
    wait_until(lambda: all(map(has_ended, family)))
    assert not (tmp_path / "games.csv").exists()

    run(tmp_path, BOTS, deals=DEALS)
    assert "The folder already holds" in capsys.readouterr().err
    assert (tmp_path / "games.csv").read_bytes() == on_one_worker


def test_a_dask_cluster_plays_the_same_games_even_if_a_worker_dies(tmp_path, on_one_worker):
    with (
        dask_cluster(n_workers=2) as dask,
        ThreadPoolExecutor() as background,
    ):
        address = dask.scheduler_address
        running = background.submit(run, tmp_path, BOTS, deals=DEALS, workers=None, cluster=address)
        wait_for_games(tmp_path)
        os.kill(dask.workers[0].pid, signal.SIGKILL)
        running.result()
        survivor = psutil.Process(dask.workers[1].pid)
        wait_until(lambda: not survivor.children())
    assert (tmp_path / "games.csv").read_bytes() == on_one_worker


def test_a_policy_plays_the_same_games_on_one_worker_on_two_and_on_dask(tmp_path):
    def games(name, **settings):
        results = run(tmp_path / name, [POLICY, "random"], deals=700, **settings)
        assert not results.first_forfeits
        return (results.folder / "games.csv").read_bytes()

    with dask_cluster(processes=False, n_workers=1, protocol="tcp://") as dask:
        on_dask = games("dask", workers=None, cluster=dask.scheduler_address)
    assert games("one") == games("two", workers=2) == on_dask


def test_an_address_with_no_scheduler_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(ValueError, match=f"no Dask scheduler answers at '{address}'"):
            run(tmp_path / "run", workers=None, cluster=address)
    assert not (tmp_path / "run").exists()


def test_workers_that_always_die_end_the_run(tmp_path, monkeypatch):
    def die(*_):
        future = Future()
        future.set_exception(BrokenExecutor())
        return future

    monkeypatch.setattr(pools.LocalPool, "submit", die)
    with pytest.raises(ChildProcessError, match="workers died 5 times on the same deals"):
        run(tmp_path, workers=2)


def test_a_script_needs_no_guard_and_a_long_run_spreads_by_default(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import kabooenv\n"
        "from experiments.tournament import Settings, tournament, workers\n"
        "workers._TRIAL_SECONDS = workers._LONG_SECONDS = 0\n"
        "workers._cores = lambda: print('spreads') or 2\n"
        "PLACE = -1\n"
        "def last(seat): return seat.legal_actions[PLACE]\n"
        "rules = kabooenv.Rules(num_players=2, max_turns=4)\n"
        "results = tournament(Settings(rules, [last, 'random'], deals=5))\n"
        "print(results.plan.games, results.first_forfeits)"
    )
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("spreads\n10 ()\n", "")


@pytest.mark.parametrize("package", ["kabooenv", "cardtable", "agents", "experiments.tournament"])
def test_a_worker_that_imports_a_package_from_elsewhere_plays_nothing(
    package, tmp_path, monkeypatch
):
    code, module = pools.installed_code(SHORT), sys.modules[package]
    copy = tmp_path / package.rpartition(".")[2]
    shutil.copytree(module.__path__[0], copy, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(module, "__path__", [str(copy)])
    monkeypatch.setattr(pools, "_digests", pools._digests.__wrapped__)
    pools.check_code(SHORT, code)

    (copy / "__init__.py").write_text("")
    with pytest.raises(ValueError, match=f"they differ in {copy.name}/__init__.py"):
        pools.check_code(SHORT, code)
