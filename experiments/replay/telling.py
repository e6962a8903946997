"""The moments of a record, and their telling in words."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from cardtable.core.options import IntRange
from cardtable.core.text import printable
from cardtable.records import GameRecord
from cardtable.render.screen import Moment, Scene, as_text
from cardtable.render.story import Narrator


@dataclass(frozen=True)
class Excerpt:
    """The steps of a record from `first` to `last`, both included. Step 0 is the deal."""

    record: GameRecord
    first: int = 0
    last: int | None = None  # None is the record's last

    def __post_init__(self) -> None:
        IntRange(0, len(self.record.actions))("the first step", self.first)
        IntRange(self.first, or_none=True)("the last step", self.last)

    @property
    def steps(self) -> range:
        end = len(self.record.actions)
        return range(self.first, 1 + (end if self.last is None else min(end, self.last)))

    def moments(self, seat: int | None) -> Iterator[Moment]:
        """As a seat saw them or, with None, as the referee did."""
        rules, steps = self.record.rules, self.steps
        narrator = Narrator(rules, check_seat(self.record, seat), self.record.players)
        # The narrator needs the position before a step, to say what the step did.
        positions = itertools.islice(self.record.positions(), max(0, steps.start - 1), steps.stop)
        for env in positions:
            yield from (moment for moment in narrator.follow(env.states) if moment.step in steps)

    def replies(self, moment: Moment) -> list[tuple[str, str]]:
        """A heading and the text of each reply that led to a moment, or that forfeited after it."""
        replies = self._replies(moment.before, moment.step, "replied")
        if moment.step == len(self.record.actions):
            replies += self._replies(moment.scene, moment.step + 1, "named no choice")
        return replies

    def _replies(self, scene: Scene | None, step: int, verb: str) -> list[tuple[str, str]]:
        """A seat sees only its own, since a reply may tell a card."""
        if scene is None or (asked := scene.view.asked) is None or (asked and not scene.referee):
            return []
        replies = self.record.replies.get(step, ())
        return [(f"{scene.name(asked)} {verb}:", printable_lines(text)) for text in replies]

    def check_length(self, most: int, what: str) -> None:
        if len(self.steps) > most:
            raise ValueError(
                f"{what} holds at most {most:,} steps, and this has {len(self.steps):,}: "
                f"choose fewer, as with --steps {self.first}:{self.first + most - 1}"
            )


def check_seat(record: GameRecord, seat: int | None) -> int | None:
    return None if seat is None else IntRange(0, record.rules.num_players - 1)("seat", seat)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.expandtabs(4).splitlines()))


def tell(excerpt: Excerpt, seat: int | None = None) -> Iterator[str]:
    """Lines of text: the first table, each step that changed something, and the last table."""
    margin = len(str(excerpt.steps[-1]))
    for at, moment in enumerate(excerpt.moments(seat)):
        if at == 0:
            yield from (*as_text(moment.before or moment.scene, asks=False).splitlines(), "")
        replies = excerpt.replies(moment)
        lines = list(moment.sentences) if replies else moment.news
        for heading, text in replies:
            lines += [f"  {heading}", *(f"  > {line}" for line in text.split("\n"))]
        for number, line in enumerate(lines):
            yield f"{'' if number else moment.step:>{margin}}  {line}"
    yield from ("", *as_text(moment.scene).splitlines())
    if moment.scene.view.asked is not None and moment.step == len(excerpt.record.actions):
        yield "The record ends here, before the game does."
