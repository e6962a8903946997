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
_EXPLANATION = re.compile(r"[:.] | [-\u2013(]|\u2014|,? because ")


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
    """With no placeholder, which a small model would copy."""
    return f'End your reply with "Answer:" and then one of: {", ".join(menu.choices())}'


def read_reply(reply: str, menu: Menu) -> int | None:
    """The action of a reply that is a choice alone, or marks one as its answer, and no other."""
    said = _END_OF_REASONING.split(reply)[-1]
    if _START_OF_REASONING.search(said):  # it was cut off while thinking
        return None
    marks = [_marked(mark, menu) for mark in _ANSWER.finditer(said)]
    if not marks:
        return menu.find(said)
    action, end = marks[-1]
    if action is None or {marked for marked, _ in marks} - {None, action}:
        return None
    return None if _names_another(said[end:].lower(), action, menu) else action


def _marked(mark: re.Match[str], menu: Menu) -> tuple[int | None, int]:
    """The action that follows a mark, and where the rest of the reply begins."""
    if (action := menu.find(mark[1])) is not None:
        return action, mark.end(1)
    choice = _EXPLANATION.split(mark[1])[0]
    return menu.find(choice), mark.start(1) + len(choice)


def _names_another(text: str, action: int, menu: Menu) -> bool:
    choices, words = menu.choices(), re.findall(r"\w+", text)
    own = choices.pop(menu.key(action))
    return any(
        key.lower() in words or (does not in own and does.lower() in text)
        for key, does in choices.items()
    )
