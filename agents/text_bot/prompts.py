"""What a model is asked, and how its reply is read."""

import functools
import re

from cardtable.core.game import Rules
from cardtable.core.text import short_repr
from cardtable.envs.seat import Seat
from cardtable.render.menu import Menu
from cardtable.render.screen import as_text

_END_OF_REASONING = re.compile(r"</(?:think|thinking|reasoning)>", re.I)
_START_OF_REASONING = re.compile(r"<(?:think|thinking|reasoning)>", re.I)
# "Answer:", as the prompt asks, and the marks that models are trained to use in its place.
_ANSWER = re.compile(
    r"""(?:\banswer(?: is\b:?|[*_" ]{0,4}:)|<answer>|\\boxed\{(?:\\text\{)?)"""
    r"[*_\s]*(?=([^\n<}]{0,500}))",
    re.I,
)


def prompt_for(seat: Seat) -> str:
    """Its start is that of the seat's last prompt, which a service can keep in its cache."""
    choices = "\n".join(f"{key}: {does}" for key, does in seat.choices().items())
    parts = [
        _introduction(seat.rules, seat.memory),
        "\n".join(["The game so far:", *seat.history()]),
        as_text(seat.scene),
        f"Your choices:\n{choices}",
        f"You may think first. {_demand(seat.menu)}",
    ]
    return "\n\n".join(parts)


@functools.lru_cache(maxsize=16)
def _introduction(rules: Rules, memory: str) -> str:
    return f"You are playing {rules.game.title}. {rules.primer(memory)}"


def asked_again(prompt: str, reply: str, menu: Menu) -> str:
    ending = short_repr(reply.strip()[-70:])
    return f"{prompt}\n\nYour reply, which ended {ending}, named no one choice. {_demand(menu)}"


def _demand(menu: Menu) -> str:
    keys = ", ".join(menu.choices())
    return f'End your reply with the line "Answer: X", where X is one of: {keys}'


def read_reply(reply: str, menu: Menu) -> int | None:
    """The action of a reply that is a choice alone, or marks one as its answer, and no other."""
    said = _END_OF_REASONING.split(reply)[-1]
    if _START_OF_REASONING.search(said):  # it was cut off while thinking
        return None
    marks = list(_ANSWER.finditer(said))
    if not marks:
        return menu.find(said)
    *earlier, action = (menu.find(mark[1]) for mark in marks)
    if action is None or set(earlier) - {None, action}:
        return None
    afterthought = set(re.findall(r"\w+", said[marks[-1].end(1) :].lower()))
    others = {key.lower() for key in menu.choices() if key != menu.key(action)}
    return None if afterthought & others else action
