"""The legal actions as a player who reads picks among them."""

import re
from collections.abc import Sequence
from itertools import count

from cardtable.core.text import short_repr
from cardtable.render.english import columns
from cardtable.render.screen import Scene

_KEYS_IN_A_ROW = 6
_WRAPPING = " \t\r\n\u00a0\"'`*_()[]“”‘’"  # noqa: RUF001
_DASHES = "-\u2013\u2014"
_LETTER_AND_NUMBER = re.compile(r"^([a-z]) +([0-9]+)$")  # "A 2" is A2, but "1 2" is not 12


class Menu:
    def __init__(self, scene: Scene, legal: Sequence[int]) -> None:
        rules, numbers = scene.rules, count(1)
        self._actions: dict[str, int] = {}  # by what is typed, in lower case
        self._entries: dict[int, tuple[str, str]] = {}
        for action in legal:
            words, key = rules.game.rendering.choice(scene, rules.action_names[action])
            key = key or str(next(numbers))
            self._actions[key.lower()] = action
            self._entries[action] = key, words

    def choices(self) -> dict[str, str]:
        return dict(self._entries.values())

    def key(self, action: int) -> str:
        """What is typed for it."""
        return self._entries[action][0]

    def lines(self) -> list[str]:
        """A line for each choice. Those that read alike share one."""
        alike: dict[str, list[str]] = {}
        for key, words in self._entries.values():
            alike.setdefault(words, []).append(key)
        return columns(
            [
                ("  " + " ".join(keys[at : at + _KEYS_IN_A_ROW]), words)
                for words, keys in alike.items()
                for at in range(0, len(keys), _KEYS_IN_A_ROW)
            ]
        )

    def entry(self, action: int) -> str:
        """What completes "... would choose". A game's words for a choice must follow "to"."""
        key, words = self._entries[action]
        return key if words == key else f"{key}, to {words.rstrip('!')}"

    def read(self, typed: str, commands: Sequence[str] = (), shortest: int = 1) -> int | str | None:
        """The action or the command that was meant, if any. A word may be cut to `shortest`."""
        typed = _LETTER_AND_NUMBER.sub(r"\1\2", typed.strip().lower())
        meanings: dict[str, int | str] = {**{word: word for word in commands}, **self._actions}
        if typed in meanings:
            return meanings[typed]
        words = [word for word in meanings if word.isalpha() and word.startswith(typed)]
        return meanings[words[0]] if len(words) == 1 and len(typed) >= shortest else None

    def find(self, text: str) -> int | None:
        """`read`, for a reply that may also be in quotes, or repeat what its choice does."""
        for typed in (text, _unwrapped(text)):
            if isinstance(action := self.read(typed, shortest=2), int):  # "D" may be a seat
                return action
        said = _words(text)
        meant = [
            action
            for action, (key, words) in self._entries.items()
            if said and said in (_words(words), _words(f"{key} {words}"))
        ]
        return meant[0] if len(meant) == 1 else None

    def parse(self, text: str) -> int:
        if isinstance(text, str) and (action := self.find(text)) is not None:
            return action
        raise ValueError(
            f"{short_repr(text)} is not a choice; the choices are {', '.join(self.choices())}"
        )


def _unwrapped(text: str) -> str:
    return text.lstrip(_WRAPPING).rstrip(_WRAPPING + ".!")  # ".5" is not 5


def _words(text: str) -> list[str]:
    """Without case, or the punctuation between them. A sign stays with its number."""
    words = (_unwrapped(word.rstrip(":,;")) for word in text.lower().split())
    return [word for word in words if word.strip(_DASHES)]
