"""Small tournaments for the tests."""

import csv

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
