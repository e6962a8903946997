"""A review in the terminal, as `decisions.csv` and as `review.html`."""

from pathlib import Path

from cardtable.core.files import atomic_write
from cardtable.core.text import printable
from cardtable.render.english import counted
from experiments import terminal
from experiments.replay.telling import printable_lines
from experiments.review.results import Cost, Decision, Review
from experiments.tournament.output import summary
from experiments.tournament.output.csv_files import as_text, write_rows
from experiments.tournament.output.report import Axis, render_page
from experiments.tournament.statistics.bootstrap import Estimate

DECISIONS, PAGE = "decisions.csv", "review.html"
_WORST_PRINTED = 3


def print_review(review: Review) -> None:
    """The loss by kind of question, and the worst few decisions."""
    console = terminal.console()
    console.print(f"{_title(review)}: {_size(review)}", style="bold", soft_wrap=True)
    console.print("", summary.terminal_table(_cells(review)))
    lines = ["", _meaning(review)]
    for decision, loss, _, chosen, better in review.worst[:_WORST_PRINTED]:
        lines += ["", f"{_place(decision)}: {_lost(loss)}", f"  chose   {chosen}"]
        lines.append(f"  better  {better}")
    if review.folder is not None:
        lines += ["", f"In {printable(str(review.folder))}: {DECISIONS}, {PAGE}"]
    console.print("\n".join(lines), soft_wrap=True)


def write_review(folder: Path, review: Review) -> None:
    replied = [decision for decision in review.decisions if decision.replies]
    rows = [
        {
            "game": decision.game,
            "move": decision.move,
            "seat": decision.seat,
            "question": as_text(decision.question),
            "chosen": as_text(decision.chosen),
            "better": as_text(decision.better),
            "loss": f"{decision.loss:z.6f}",
            **({"reply": as_text(_replies(decision))} if replied else {}),
        }
        for decision in review.decisions
    ]
    write_rows(folder / DECISIONS, rows)
    bars = [
        (f"{question} ({cost.decisions:.1f})", Estimate(*(100 * end for end in cost.loss)), ())
        for question, cost in review.questions.items()
    ]
    ends = [0.0, *(end for _, loss, _ in bars for end in loss)]
    page = render_page(
        Path(__file__).with_name(PAGE),
        review=review,
        title=_title(review),
        size=_size(review),
        meaning=_meaning(review),
        bars=bars,
        axis=Axis.spanning(min(ends), max(ends)),
        replied=replied,
        place=_place,
        lost=_lost,
        points=_points,
        tenths="{:z.1f}".format,
        replies=_replies,
    )
    atomic_write(folder / PAGE, page)


def _title(review: Review) -> str:
    return f"{printable(review.bot)} at {summary.title(review.rules)}"


def _size(review: Review) -> str:
    return f"{counted(len(review.decisions), 'decision')} in {counted(review.games, 'game')}"


def _meaning(review: Review) -> str:
    return (
        "A loss is in points of win probability, against a better action that the seat could have "
        f"found, if {printable(review.rollout_bot)} then plays every seat."
    )


def _cells(review: Review) -> summary.Cells:
    def row(name: str, cost: Cost) -> list[str]:
        loss = cost.loss
        return [name, f"{cost.decisions:.1f}", _points(loss.value), summary.span(loss, _points)]

    rows = (row(*item) for item in [*review.questions.items(), ("all", review.total)])
    return [["question", "decisions a game", "loss a game", "loss, 95%"], *rows]


def _place(decision: Decision) -> str:
    return f"Game {decision.game}, move {decision.move}, seat {decision.seat}"


def _lost(loss: Estimate) -> str:
    return f"lost {_points(loss.value)} points ({summary.span(loss, _points)})"


def _points(loss: float) -> str:
    return f"{100 * loss:z.1f}"


def _replies(decision: Decision) -> str:
    return "\n\n(asked again)\n\n".join(map(printable_lines, decision.replies))
