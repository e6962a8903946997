"""Small tournaments for the tests."""

import csv
import time

import psutil

import kabooenv
from experiments.tournament import Settings, tournament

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
