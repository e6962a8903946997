"""F1: one row of a deck file, checked cell by cell."""

import re
from dataclasses import dataclass
from enum import IntEnum
from typing import NoReturn

from cardtable.core.text import printable
from kungfoodenv.deck.cards import MAX_NUMBER, Kind, Trigger, Type

MAX_LENGTH = 200  # of an id, a name, a sound or an origin

_MINUS = re.compile("^[-\u2010-\u2014\u2212] ?")
# Three decimals are left out, since 1,000 and 1.000 may each be a thousand.
_NUMBER = re.compile(r"[-+]?\d+([.,](?!\d{3}$)\d*)?([eE][-+]?\d+)?")
_BETWEEN_SOUNDS = re.compile(r"[ ,;/|]+")


@dataclass(frozen=True)
class Row:
    number: int
    cells: dict[str, str]  # by column

    def kind(self) -> Kind:
        """Letter case is evened out, so that it changes no action's name."""
        card_id, card_type = self._label("id").lower(), self._choice("type", Type)
        if not card_id:
            self.refuse("id", "every card needs one")
        return Kind(
            id=card_id,
            name=self._text("name") or card_id,
            type=card_type,
            sound=self._sound(card_type),
            count=self._whole("count", 1),
            value=self._whole("value"),
            resolve=self._whole("resolve"),
            opportunity=self._whole("opportunity"),
            compatible=self._compatible(card_type),
            trigger=self._trigger(card_type),
            origin=self._text("origin").lower(),
        )

    def refuse(self, column: str, reason: str) -> NoReturn:
        cell = self.cells[column]
        shown = repr(cell if len(cell) <= 40 else f"{cell[:40]}...") if cell else "empty"
        raise ValueError(f"row {self.number}, column {column}, is {shown}: {reason}")

    def _text(self, column: str) -> str:
        text = printable(self.cells.get(column, ""))
        if len(text) > MAX_LENGTH:
            self.refuse(column, f"it must have at most {MAX_LENGTH} characters")
        return text

    def _label(self, column: str) -> str:
        """Text that becomes part of an action's name."""
        if printable(self.cells[column]) != self.cells[column]:
            self.refuse(column, "it must hold no control characters")
        return self._text(column)

    def _choice(self, column: str, choices: type[IntEnum]) -> str:
        words = [choice.name.lower() for choice in choices]
        if self.cells[column].lower() not in words:
            self.refuse(column, f"it must be {', '.join(words[:-1])} or {words[-1]}")
        return self.cells[column].lower()

    def _whole(self, column: str, lowest: int = -MAX_NUMBER) -> int:
        text = _MINUS.sub("-", self.cells[column])
        if _NUMBER.fullmatch(text):
            number = float(text.replace(",", "."))
            if number.is_integer() and lowest <= number <= MAX_NUMBER:
                return int(number)
        self.refuse(column, f"it must be a whole number from {lowest} to {MAX_NUMBER}")

    def _sound(self, card_type: str) -> str:
        sound = self._label("sound")
        if card_type == "attack" and (not sound or _BETWEEN_SOUNDS.search(sound)):
            self.refuse("sound", "an attack's sound must be one word")
        return as_sound(sound)

    def _compatible(self, card_type: str) -> tuple[str, ...]:
        sounds = filter(None, _BETWEEN_SOUNDS.split(self.cells["compatible"]))
        compatible = tuple(dict.fromkeys(map(as_sound, sounds)))
        if compatible and card_type not in ("attack", "block"):
            self.refuse("compatible", "only an attack or a block lists sounds")
        return compatible

    def _trigger(self, card_type: str) -> str:
        if card_type == "path":
            return self._choice("trigger", Trigger)
        if self.cells["trigger"]:
            self.refuse("trigger", "only a path card has one")
        return ""


def as_sound(word: str) -> str:
    return word.casefold().capitalize()
