"""A person plays against bots, in the terminal."""

import itertools
import re
import shlex
import textwrap
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from rich.text import Text

import agents
from agents.registry import built_in
from cardtable.core.files import PathLike
from cardtable.core.game import Rules
from cardtable.core.options import IntRange
from cardtable.core.rng import check_seed
from cardtable.core.state import PASS
from cardtable.core.text import printable
from cardtable.envs.seat import Seat
from cardtable.records import GameRecord
from cardtable.render.english import encodable, shown_name
from cardtable.render.screen import Scene, asking, heading
from cardtable.render.story import Aside
from experiments.play.table import Table
from experiments.terminal import console

HINT_BOT = "search"
_COMMANDS = ("hint", "rules", "quit")
_ALIASES = {"help": "rules", "?": "rules", "exit": "quit"}
_CLEAR_SCROLLBACK = "\x1b[3J"
_PROSE_WIDTH = 88
_STYLES = {r"\w+[♥♦]": "bold red", r"\w+[♠♣]": "bold", "█+": "green", r"^>": "bold yellow"}


def play(
    rules: Rules,
    bots: Sequence[Any] | None = None,
    seat: int = 0,
    seed: int | None = None,
    out: PathLike | None = None,
    read: Callable[[str], str] = input,
    memory: str = "perfect",
    auto_pass: bool = False,
) -> GameRecord:
    """Plays until the end, `quit` or the end of input. However it stops, `out` has the record.

    `bots` are what `agents.load` takes: one for all the other seats, or one for each. The default
    is `heuristic`, or `random` in a game that has none. With `memory="none"` a card is shown only
    until the next answer. With `auto_pass`, tedious questions are passed without asking.
    """
    seat, seed = IntRange(0, rules.num_players - 1)("seat", seat), check_seed(seed)
    session = _Session(Table(rules, bots, seed, seat, memory), seat, out, read, memory)
    if auto_pass and not session.remembers:
        raise ValueError("auto-pass would do your remembering: it cannot go with memory")
    session.auto_pass = auto_pass
    session.save()  # a path that cannot be written should fail now, not after the game
    try:
        session.run()
    finally:
        record = session.save()
        where = printable(shlex.quote(str(session.out)))
        session.say(["", f"The game is saved. To see it again: cardtable replay {where}"])
        session.say([f"To find your mistakes: cardtable review {where}"])
    return record


def _new_path(rules: Rules) -> Path:
    paths = (Path("runs", f"{rules.game.name}-{number}.json") for number in itertools.count(1))
    return next(path for path in paths if not path.exists())


class _Session:
    def __init__(
        self, table: Table, seat: int, out: PathLike | None, read: Callable[[str], str], memory: str
    ) -> None:
        self.remembers, self.auto_pass, self._has_offered = memory != "none", False, False
        self.table, self.env, self.read = table, table.env, read
        self.rules = rules = table.env.rules
        self.out = _new_path(rules) if out is None else out
        self.console, self.rendering = console(), rules.game.rendering
        self.players = [re.sub(r"-v\d+$", "", name) for name in table.names]
        self.agent, self.memory = self.env.possible_agents[seat], memory
        has_hints = HINT_BOT in built_in(rules) or HINT_BOT not in agents.BUILT_IN
        self.commands = [
            word for word in _COMMANDS if word != "hint" or (has_hints and self.remembers)
        ]

    def run(self) -> None:
        self._teach()
        forced = False
        while True:
            self.table.let_bots_play()
            seat = self.env.seat(self.agent, self.players)
            self._tell(seat.events(), forced)
            if self.env.outcome is not None:
                return self._show(seat.scene)
            action: int | None
            if forced := len(seat.legal_actions) == 1 and self.remembers:
                action = seat.legal_actions[0]
            elif self.auto_pass and self._is_tedious(seat.scene):
                action = PASS
            elif (action := self._ask(seat)) is None:
                return
            self.env.step(action)

    def save(self) -> GameRecord:
        record = self.table.record()
        record.save(self.out)
        return record

    def _ask(self, seat: Seat) -> int | None:
        """The person's action, or None if they leave."""
        self.save()  # so that not even a closed terminal loses the game
        scene, menu = seat.scene, seat.menu
        self._show(scene)
        is_tedious = self._is_tedious(scene)
        commands = ["auto"] * (self.remembers and hasattr(self.rendering, "is_tedious"))
        commands += self.commands
        if is_tedious and not self._has_offered:
            self._has_offered = True
            self.say(["", "Type auto to be asked only when you know of a match."], "dim")
        self._offer(seat)
        while True:
            try:
                typed = self.read(f"Your choice (or {', '.join(commands)}): ")
            except EOFError:
                typed = "quit"
            except UnicodeDecodeError:
                typed = ""
            match menu.read(_ALIASES.get(typed.strip().lower(), typed), commands):
                case int(action):
                    self._close_question()
                    return action
                case "auto" if len(typed.strip()) > 1:  # "a" is half of a slot's name
                    self.auto_pass = not self.auto_pass
                    self.say([f"Auto-pass is {'on' if self.auto_pass else 'off'}."], "dim")
                    if self.auto_pass and is_tedious:
                        return PASS
                case "quit":
                    return None
                case "hint":
                    hint = self._adviser.act(seat)
                    self.say([f"{HINT_BOT} would choose {menu.entry(hint)}."], "cyan")
                case "rules":
                    self._teach()
                    self._show(scene)
                    self._offer(seat)
                case _:
                    mistake = f"'{shown_name(typed.strip())}' is not a choice. " * bool(
                        typed.strip()
                    )
                    self.say([f"{mistake}Type what stands on the left:", *menu.lines()])

    def _is_tedious(self, scene: Scene) -> bool:
        is_tedious = getattr(self.rendering, "is_tedious", None)
        return bool(self.remembers and is_tedious and is_tedious(scene))

    def _close_question(self) -> None:
        if self.remembers or not self.console.is_terminal:
            self.say([""])
        else:  # or the cards could be read off the screen
            self.console.clear()
            self.console.file.write(_CLEAR_SCROLLBACK)

    @cached_property
    def _adviser(self) -> agents.Bot:
        self.say(["Thinking. The very first hint on a machine is slow: it has to compile."], "dim")
        return agents.load(HINT_BOT, self.rules)

    def _tell(self, events: Sequence[str], forced: bool) -> None:
        """The first of the events is the person's last answer, which may have been `forced`."""
        for at, event in enumerate(events):
            title, is_table, table = event.partition("\n\n")
            if is_table:  # a round's showdown
                self._title(title)
                self.say([*table.splitlines(), ""])
            elif not isinstance(event, Aside):
                self._prose([event + " (There was no other choice.)" * (forced and at == 0)])

    def _teach(self) -> None:
        self._title(f"How to play {self.rules.game.title}")
        for paragraph in self.rules.primer(self.memory).split("\n\n"):
            self._prose([paragraph])
            self.say([""])

    def _show(self, scene: Scene) -> None:
        self._title(heading(scene))
        self.say(self.rendering.table(scene))

    def _offer(self, seat: Seat) -> None:
        self.say(["", asking(seat.scene)], "bold yellow")
        self.say(seat.menu.lines())

    def _title(self, title: str) -> None:
        self.say(["", f"== {title} ".ljust(min(_PROSE_WIDTH, self.console.width), "=")], "bold")

    def _prose(self, paragraphs: Iterable[str]) -> None:
        width = min(_PROSE_WIDTH, self.console.width)
        self.say(line for text in paragraphs for line in textwrap.wrap(text, width))

    def say(self, lines: Iterable[str], style: str = "") -> None:
        for line in lines:
            text = Text(encodable(line), style)
            for pattern, colour in _STYLES.items():
                text.highlight_regex(pattern, colour)
            self.console.print(text, soft_wrap=True)
