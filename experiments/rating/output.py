"""The table as CSV, Markdown and LaTeX, and the report."""

import re
from pathlib import Path
from typing import Any

from cardtable.core.files import atomic_write
from experiments.rating.curves import Curves, band
from experiments.rating.results import Ratings
from experiments.tournament.folder import RATINGS, REPORT
from experiments.tournament.output.csv_files import as_text, interval, standing_row, write_rows
from experiments.tournament.output.report import Axis, render_page
from experiments.tournament.output.summary import Cells

_MARKDOWN = str.maketrans({char: f"\\{char}" for char in "\\`*_[]<>|&~$"})
_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {char: f"{{{char}}}" for char in "[*`"}  # which would join the `\\` or the letter before
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def write_files(ratings: Ratings, curves: Curves) -> None:
    path, table, ranked = ratings.folder / RATINGS, ratings.table(), ratings.ranked()
    write_rows(path, _csv_rows(ratings), ratings.plan.rules)
    atomic_write(path.with_suffix(".md"), markdown(table))
    atomic_write(path.with_suffix(".tex"), latex(table))
    page = render_page(
        Path(__file__).with_name("report.html"),
        ratings=ratings,
        plan=ratings.plan,
        rows=[
            (row[0], rated.rating, rated.runs if rated.is_group else ())
            for row, rated in zip(table[1:], ranked, strict=True)
        ],
        axis=Axis.of(
            sorted((one for rated in ranked for one in (rated.rating, *rated.runs)), reverse=True)
        ),
        curves=curves,
        bands={measured: list(map(band, groups.values())) for measured, groups in curves.items()},
        spanning=Axis.spanning,
    )
    atomic_write(ratings.folder / REPORT, page)


def markdown(table: Cells) -> str:
    header, *rows = ([cell.translate(_MARKDOWN) for cell in row] for row in table)
    rule = ["---", *["--:"] * (len(header) - 1)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))


def latex(table: Cells) -> str:
    """A `tabular` that needs no package."""

    def line(row: list[str]) -> str:
        name, *figures = (cell.translate(_LATEX) for cell in row)
        signed = (re.sub(r"-(?=\d)", "$-$", figure) for figure in figures)
        return " & ".join([re.sub("-(?=-)", "-{}", name), *signed]) + r" \\"

    header, *rows = map(line, table)
    begin = rf"\begin{{tabular}}{{l{'r' * (len(table[0]) - 1)}}}"
    return "\n".join([begin, r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}", ""])


def _csv_rows(ratings: Ratings) -> list[dict[str, Any]]:
    """A group is followed by its seeds."""
    rows, zero = list[dict[str, Any]](), ratings.baselines.zero
    blank = dict.fromkeys(standing_row(ratings.standings[0], zero), "")
    for rated in ratings.ranked():
        row = {"name": as_text(rated.name), "kind": "baseline", "seeds": "", **blank}
        row |= interval("rating", rated.rating, 2) | {"zero_rating": zero}
        if rated.is_group:
            pooled = {"seeds": len(rated.runs), "games": rated.games}
            rows.append(row | pooled | {"kind": "group", "win_rate": f"{rated.win_rate:.6f}"})
        elif not rated.standings:
            rows.append(row)
        kind = {"kind": "seed" if rated.is_group else "bot"}
        rows += [row | kind | standing_row(standing, zero) for standing in rated.standings]
    return rows
