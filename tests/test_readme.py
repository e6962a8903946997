"""Each figure under the README's "Figures" is that of a page which the section links to."""

import re
from typing import NamedTuple

import pytest

from tests.processes import ROOT

README = (ROOT / "README.md").read_text("utf-8")
NUMBER = r"(?<![\w.,@-])-?\d+(?:,\d{3})*(?:\.\d+)?"
SCALES = {"": 1, " million": 10**6, " billion": 10**9}


class Cell(NamedTuple):
    heading: str  # the last one above its table
    column: str
    row: str
    text: str
    to_the_right: str


def cells(page):
    heading, columns = "", None
    for line in page.splitlines():
        heading = line if line.startswith("#") else heading
        row = [text.strip(" `*") for text in line.strip("|").split("|")]
        if not line.startswith("|"):
            columns = None
        elif columns is None:
            columns = row
        elif columns[:2] == ["game", "players"]:  # the bots are its columns
            for bot, text in zip(columns[2:], row[2:], strict=True):
                yield Cell(heading, f"{row[0]}, {row[1]}", bot, text, "")
        elif "--" not in row[0]:
            for column, text, right in list(zip(columns, row, [*row[1:], ""], strict=True))[1:]:
                yield Cell(heading, column, row[0], text, right)


def game_in(text):
    """Its name, and its version if that is told."""
    found = re.search(r"(kaboo|kung ?food)(?:[ `(-]*v(\d+))?", text.lower())
    return found and (found[1].replace(" ", ""), found[2])


def rounds_to(source, figure, scale=1):
    digits = len(figure.partition(".")[2])
    if scale == 1 and figure.endswith("000"):  # a round number
        digits = -len(re.search("0*$", figure.replace(",", ""))[0])
    source, figure = (float(text.replace(",", "")) for text in (source, figure))
    return abs(source / scale - figure) <= 0.5001 * 10**-digits


def two_player_sources(game, bot, pages):
    """The cells that rate a bot, or give its win rate, under the game's default rules."""
    for cell in (cell for page in pages for cell in cells(page)):
        about = cell.column if game_in(cell.column) else cell.heading
        name, version = game_in(about) or (None, None)
        is_of_game = name == game[0] and game[1] in (None, version or "0")
        if is_of_game and re.search(r"\b2( players)?$", about):
            names = [bot, "an equal player"] if bot.startswith("heuristic") else [bot]
            if cell.row in names or cell.row.rpartition("-v")[0] == bot:
                yield cell


def table_mistakes(section, pages):
    game = None
    for cell in cells(section):
        game = game_in(cell.column) or game  # a column of wins follows that of its ratings
        figures = re.findall(NUMBER, cell.text)
        if game is None or not re.search("rating|wins", cell.column):
            yield from prose_mistakes(cell.text, pages)
        elif figures:
            sources = [
                re.findall(NUMBER, f"{source.text} {source.to_the_right}")
                for source in two_player_sources(game, cell.row, pages)
                if ("rating" in source.column if "rating" in cell.column else "%" in source.text)
                and ("rating" in cell.column or game_in(source.column))
            ]
            agrees = (
                len(source) >= len(figures) and all(map(rounds_to, source, figures))
                for source in sources
            )
            if not any(agrees):
                yield f"{cell.row}, {cell.column}: {cell.text}"


def prose_mistakes(text, pages):
    """A figure may be rounded. One "in" a game is not taken from a line about the other."""
    pattern = rf"({NUMBER})( million| billion)?(?=(?:[a-z ]* in (Kaboo|Kung Food))?)"
    for figure, scale, game in re.findall(pattern, " ".join(text.split())):
        lines = (line for page in pages for line in page.splitlines())
        other = {"Kaboo": "| Kung Food", "Kung Food": "| Kaboo"}.get(game, "\n")
        sources = (re.findall(NUMBER, line) for line in lines if not line.startswith(other))
        if not any(rounds_to(one, figure, SCALES[scale]) for line in sources for one in line):
            yield figure + scale


def mistakes(section, pages):
    prose = re.sub(r"^\|.*|\]\(.*?\)|`.*?`", "", section, flags=re.MULTILINE)
    return [*prose_mistakes(prose, pages), *table_mistakes(section, pages)]


def test_the_figures_are_those_of_their_pages():
    section = re.search(r"^## Figures\n(.*?)^## ", README, re.DOTALL | re.MULTILINE)[1]
    links = set(re.findall(r"\]\(([^)#]+\.md)", section))
    assert mistakes(section, [(ROOT / link).read_text("utf-8") for link in sorted(links)]) == []


SECTION = """5.3 million steps a second in Kaboo, and 140,000 in a loop.

| bot | `kungfood-v1` rating | wins |
|---|--:|--:|
| `ppo` | 97 (66 to 130) | 60% |
"""
SOURCE = """
| environment | steps/s |
|---|---|
| Kaboo, batch | 5,250,344 |
| Kung Food, batch | 3,611,859 |
| Kung Food, loop | 141,583 |

| game | players | `ppo` |
|---|---|---|
| `kungfood-v1` | 2 | 59.7% ± 1.5 |
| | 4 | 33.2% ± 1.5 |
| `kungfood-v0` | 2 | 78.6% ± 0.8 |

## Kung Food v1, 2 players

| bot | rating | rating, 95% |
|---|---|---|
| ppo-v1 | 97 | 66 to 130 |
| search-v1 | 77 | 43 to 107 |
"""


@pytest.mark.parametrize(
    ("true", "drifted"),
    [
        ("5.3", "5.2"),
        ("5.3", "3.6"),
        ("140,000", "150,000"),
        ("130", "131"),
        ("97 (66 to 130)", "77 (43 to 107)"),
        ("60%", "79%"),
        ("60%", "33%"),
    ],
)
def test_a_figure_that_has_drifted_is_noticed(true, drifted):
    assert mistakes(SECTION, [SOURCE]) == []
    assert len(mistakes(SECTION.replace(true, drifted), [SOURCE])) == 1
