"""The manual's pages about the games say what the code does.

A table under `<!-- table: NAME -->` is made from the code; REWRITE=1 makes it again. Where the code
has no words for a row, its last cell is written on the page, and must not be empty.
"""

import dataclasses
import itertools
import re

import numpy as np

import agents
from cardtable.core.options import OneOf
from tests.playing import dealt
from tests.processes import ROOT
from tests.written import assert_written

DOCS = ROOT / "docs"
TABLE = re.compile(r"(<!-- table: (\w+) -->\n\n.*\n.*\n)((?:\|.*\n)*)")
ON_THE_PAGE = None


def options(rules):
    for field in dataclasses.fields(rules):
        admits = field.metadata["admits"]
        if isinstance(admits, OneOf):
            admits = ", ".join(f"`{choice!r}`" for choice in admits.choices)
        yield f"`{field.name}`", f"`{field.default!r}`", admits, field.metadata["meaning"]


def actions(rules):
    by_verb = {}
    for number, name in enumerate(rules.action_names):
        by_verb.setdefault(name.partition(":")[0], []).append(number)
    for numbers in by_verb.values():
        ends = sorted({numbers[0], numbers[-1]})
        names = " to ".join(f"`{rules.action_names[end]}`" for end in ends)
        yield names, " to ".join(map(str, ends)), ON_THE_PAGE


def questions(rules):
    for number, name in enumerate(rules.layout["question"].columns):
        yield f"`{name}`", number, ON_THE_PAGE


def observation(rules):
    for name, section in rules.layout.items():
        shape, values = " by ".join(map(str, section.shape)), f"{section.low} to {section.high}"
        where = f"{section.slice.start}:{section.slice.stop}"
        yield f"`{name}`", where, shape, values, section.meaning


def columns(rules):
    for name, section in rules.layout.items():
        for number, column in enumerate(section.columns if name != "question" else ()):
            values = "{} to {}".format(*range_of(column, rules))
            yield f"`{name}`: `{column}`", number, values, ON_THE_PAGE


def range_of(column, rules):
    """A section has one range for all of its columns, and this is a column's own."""
    wider = {"rank": (0, 14), "value": (-1, 10), "ceiling": (-1, 11), "named": (0, 2)}
    return (0, rules.max_slots) if column == "cards" else wider.get(column, (0, 1))


def test_each_column_keeps_to_its_range_and_fills_it(game):
    batch = game.make_batch(
        512, 0, **({"jokers": 2, "call": "claim"} if game.name == "kaboo" else {})
    )
    seen, rng = [], np.random.default_rng(0)
    bot = agents.load("heuristic", batch.rules)
    for _ in range(150):
        wise = rng.random(512) < np.linspace(0, 1.5, 512)
        batch.step(np.where(wise, bot.act_batch(batch), batch.random_actions()))
        seen.append(batch.observation.copy())
    for name, section in batch.layout.items():
        for at, column in enumerate(section.columns if name != "question" else ()):
            values = section.read(np.array(seen))[..., at]
            assert (values.min(), values.max()) == range_of(column, batch.rules), column


def test_the_tables_of_floats_are_made_from_the_code(game):
    def short(columns):
        runs = itertools.groupby(
            columns,
            lambda name: re.sub(r"^(rank|path|known)_.*|.*_\d+$|^\w{1,2}$|.* K$", r"\1", name),
        )
        ends = (dict.fromkeys((names[0], names[-1])) for names in (list(run) for _, run in runs))
        return ", ".join(" to ".join(f"`{name}`" for name in run) for run in ends)

    rows, seen = "", {}
    for name, section in game.make_env(observation="float").layout.items():
        first = seen.setdefault(section.columns, name)
        columns = (
            short(section.columns) if first == name or not section.columns else f"as `{first}`"
        )
        shape = " by ".join(map(str, section.shape))
        rows += f"| `{name}` | {shape} | {section.meaning} | {columns * (name != 'question')} |\n"
    path = DOCS / "observations.md"
    page = path.read_text(encoding="utf-8")
    assert_written(path, TABLE.sub(lambda t: t[1] + rows if t[2] == game.name else t[0], page))


def view(rules):
    for field in dataclasses.fields(dealt(rules.game).reveal()):
        yield f"`{field.name}`", ON_THE_PAGE


def rewards(rules):
    (reward,) = (field for field in dataclasses.fields(rules) if field.name == "reward")
    for choice in reward.metadata["admits"].choices:
        yield f"`{choice!r}`", ON_THE_PAGE


def endings(rules):
    for ending in rules.game.endings[1:]:
        yield f"`{ending!r}`", ON_THE_PAGE


TABLES = {
    rows.__name__: rows
    for rows in (options, actions, questions, observation, columns, view, rewards, endings)
}


def remade(table, rules):
    head, name, body = table.groups()
    on_the_page = dict(re.findall(r"^\| (.+?) \|(?:.*\|)? ([^|]+) \|$", body, re.MULTILINE))
    for first, *middle, last in TABLES[name](rules):
        assert last or first in on_the_page, f"the table of {name} needs a row for {first}"
        head += f"| {' | '.join(map(str, [first, *middle, last or on_the_page[first]]))} |\n"
    return head


def test_the_tables_are_made_from_the_code(game):
    path = DOCS / f"{game.name}.md"
    page = path.read_text(encoding="utf-8")
    assert {table[2] for table in TABLE.finditer(page)} == set(TABLES)
    assert_written(path, TABLE.sub(lambda table: remade(table, game.rules()), page))


def test_every_rule_on_the_page_has_a_test(game):
    page = (DOCS / f"{game.name}.md").read_text(encoding="utf-8")
    files = (ROOT / "tests" / f"{game.name}env").glob("test_*.py")
    tests = "".join(file.read_text(encoding="utf-8") for file in files)
    numbered = set(re.findall(r"^\*\*([KF]\d+)\.", page.upper(), re.MULTILINE))
    assert numbered == set(re.findall(r"DEF TEST_([KF]\d+)_", tests.upper())) != set()
