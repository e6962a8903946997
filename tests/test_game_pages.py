"""The manual's pages about the games say what the code does.

A table under `<!-- table: NAME -->` is made from the code; REWRITE=1 makes it again. Where the code
has no words for a row, its last cell is written on the page, and must not be empty.
"""

import dataclasses
import re

import pytest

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
            yield f"`{name}`: `{column}`", number, ON_THE_PAGE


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
    tests = (ROOT / "tests" / f"{game.name}env" / "test_rules.py").read_text(encoding="utf-8")
    numbered = set(re.findall(r"^\*\*([KF]\d+)\.", page.upper(), re.MULTILINE))
    assert numbered == set(re.findall(r"DEF TEST_([KF]\d+)_", tests.upper())) != set()


@pytest.mark.parametrize("name", ["kaboo", "kungfood", "environments", "decks"])
def test_the_examples_run(name, tmp_path, monkeypatch):
    page = (DOCS / f"{name}.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").write_text("".join(re.findall(r"```csv\n(.*?)```", page, re.DOTALL)))
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert examples
    exec("\n".join(examples), {})
