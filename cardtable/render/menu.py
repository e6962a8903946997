"""The legal actions as a player who reads picks among them."""

from collections.abc import Sequence
from itertools import count

from cardtable.core.text import short_repr
from cardtable.render.english import columns
from cardtable.render.screen import Scene

_KEYS_IN_A_ROW = 6
_WRAPPING = " \t\r\n\"'`*_.!()[]“”‘’"  # noqa: RUF001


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

    def read(self, typed: str, commands: Sequence[str]) -> int | str | None:
        """The action or the command that was meant, if any. A word may be cut short."""
        typed = "".join(typed.lower().split())
        meanings: dict[str, int | str] = {**{word: word for word in commands}, **self._actions}
        if typed in meanings:
            return meanings[typed]
        words = [word for word in meanings if typed and word.isalpha() and word.startswith(typed)]
        return meanings[words[0]] if len(words) == 1 else None

    def parse(self, text: str) -> int:
        """`read`, for a reply that may also be in quotes, or repeat what its choice does."""
        if isinstance(text, str):
            for reply in (text, text.strip(_WRAPPING)):
                if isinstance(action := self.read(reply, ()), int):
                    return action
            said = _plain(text)
            meant = [
                action
                for action, (key, words) in self._entries.items()
                if said in map(_plain, (words, f"{key} {words}", f"{key}: {words}"))
            ]
            if len(meant) == 1:
                return meant[0]
        raise ValueError(
            f"{short_repr(text)} is not a choice; the choices are {', '.join(self.choices())}"
        )


def _plain(text: str) -> str:
    return " ".join(text.lower().strip(_WRAPPING).split())
