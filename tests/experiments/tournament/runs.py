"""Small tournaments for the tests."""

import contextlib
import csv
import time

import psutil

import kabooenv
from experiments.tournament import Settings, tournament
from experiments.tournament.folder import write_plan
from experiments.tournament.journal import open_journal
from experiments.tournament.lineups import choose_lineups
from experiments.tournament.plan import Entrant, Kind, Plan
from experiments.tournament.referee import Referee, Task

SHORT = kabooenv.Rules(num_players=2, max_turns=4)


def user(name):
    return f"tests.experiments.tournament.bots:{name}"


def run(out, bots=("random", "random"), rules=SHORT, **settings):
    return tournament(Settings(rules, bots, out=out, **{"deals": 5, "workers": 1, **settings}))


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextlib.contextmanager
def claimed(folder, plan):
    """The journal of a folder, which is begun if need be."""
    write_plan(folder, plan)
    with open_journal(folder / "journal.sqlite", plan, to_write=True) as journal:
        yield journal
        journal.commit()


@contextlib.contextmanager
def referee(*entrants, rules=SHORT, move_seconds=60.0):
    """Gives a function that plays some deals at each table, and returns a chunk for each."""
    entrants += (Entrant("random", Kind.BUILT_IN, "random"),) * (len(entrants) == 1)
    plan = Plan(rules, entrants, choose_lineups(2, rules.num_players), 1000, 0, move_seconds)
    with contextlib.closing(Referee(rules)) as playing:

        def play(deals):
            return [playing.do(Task(table, deals)) for table in plan.tables]

        play.plan = plan
        yield play


def games_csv(results):
    return (results.folder / "games.csv").read_bytes()
