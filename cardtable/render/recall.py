"""What a seat has been told of a game, worked out by playing it again.

That takes the true game, so it is done on the referee's side, and only the sentences cross over.
"""

import functools
import threading
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

import numpy as np

from cardtable.core.game import Rules
from cardtable.core.history import Events, History, events_as_data
from cardtable.core.information import information_state
from cardtable.core.state_array import StateArray
from cardtable.render.screen import as_text
from cardtable.render.story import Narrator

UNKNOWN = "What happened earlier is not known."
_CHECKPOINT_EVERY = 32  # steps


class Sealed:
    """Events that a player may hold: no field leads to the true game, nor does a pickle."""

    __slots__ = ("_told",)
    _told: Sequence[Sequence[str]]
    # By id, since a WeakKeyDictionary would take several times as long, for every seat.
    _sources: ClassVar[dict[int, tuple[Any, ...]]] = {}

    def __init__(self, tell: Callable[..., Sequence[Sequence[str]]], *arguments: Any) -> None:
        self._sources[id(self)] = tell, arguments

    def __del__(self) -> None:
        self._sources.pop(id(self), None)

    def __call__(self) -> Sequence[Sequence[str]]:
        if not hasattr(self, "_told"):
            tell, arguments = self._sources[id(self)]
            self._told = tell(*arguments)
        return self._told

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial, (tuple, events_as_data(self))

    def __deepcopy__(self, memo: Any) -> Self:
        return self


def recall(
    states: StateArray,
    row: int,
    seat: int,
    memory: str = "perfect",
    players: Sequence[str] | None = None,
) -> Events:
    """The events up to now, however the game goes on. Nothing is done until they are wanted."""
    history = states.keep_histories()[row]
    return Sealed(_events, states.rules, history, len(history.actions), seat, players, memory)


def from_memory(events: Events | None) -> Events:
    """The same events as `memory="none"` tells them, with no face that must be remembered."""
    return Sealed(_events, *_recalled(events, "play from memory")[:-1], "none")


def information_state_of(events: Events | None) -> int:
    return information_state(*_recalled(events, "an information state")[:4])


def _recalled(events: Events | None, purpose: str) -> tuple[Any, ...]:
    """The arguments of `_events`."""
    tell, arguments = Sealed._sources.get(id(events), (None, ()))
    if tell is not _events:
        raise ValueError(
            f"{purpose} needs the game's history, which this seat was sent without: "
            "give the bot itself, not a function that calls it"
        )
    return tuple(arguments)


def _events(
    rules: Rules, history: History, stop: int, seat: int, players: Sequence[str] | None, memory: str
) -> tuple[list[str], list[str]]:
    key = seat, players and tuple(players), memory
    if key not in history.logs:
        history.logs[key] = _Log(rules, history, *key)
    log: _Log = history.logs[key]
    return log.events(history.actions[:stop], history.forced)


class _Log:
    """One seat's sentences for the line of play last asked about, so that each step is told once.

    Copies of a game share it. Where they have parted, it goes back to the fork.
    """

    def __init__(
        self, rules: Rules, history: History, seat: int, players: Sequence[str] | None, memory: str
    ) -> None:
        self._rules, self._seat, self._lock = rules, seat, threading.Lock()
        self._new_narrator = functools.partial(Narrator, rules, seat, players, True, memory)
        self._states, self._narrator = StateArray.at(rules, history.start), self._new_narrator()
        (first,) = self._narrator.follow(self._states)
        if seat in history.earlier:
            before, latest = history.earlier[seat]()
        else:
            before, latest = (), (UNKNOWN,) if first.step else first.sentences
        self._sentences, self._first_new = [*before, *latest], len(before)
        self._actions, self._asked = bytearray(), bytearray()  # by step
        self._lengths = [len(self._sentences)]  # before each step, and after the last
        self._checkpoints = [self._states.position(0)]
        self._rewards = np.zeros((1, rules.num_players), np.float32)

    def events(self, actions: bytearray, forced: set[int]) -> tuple[list[str], list[str]]:
        """The sentences before the seat last answered for itself, and those from then on."""
        with self._lock:
            if not (self._actions.startswith(actions) or actions.startswith(self._actions)):
                both = min(len(actions), len(self._actions))
                differ = np.not_equal(actions[:both], self._actions[:both])
                self._go_back(int(differ.argmax()))
            try:
                for action in actions[len(self._actions) :]:
                    self._tell(action)
            except BaseException:  # Ctrl-C, say, which must not leave half a step
                self._go_back(len(self._actions))
                raise
            answered = len(actions)
            while (answered := self._asked.rfind(self._seat, 0, answered)) in forced:
                pass
            cut = self._lengths[answered] if answered >= 0 else self._first_new
            return self._sentences[:cut], self._sentences[cut : self._lengths[len(actions)]]

    def _tell(self, action: int) -> None:
        states, step = self._states, len(self._actions) + 1
        self._asked.append(states.games["asked"].item())
        states.play(np.array([action]), self._rewards)
        *showdowns, now = self._narrator.follow(states)
        for showdown in showdowns:
            self._sentences += showdown.sentences
            if not states.over[0]:  # the next deal has cleared that table away
                self._sentences.append(as_text(showdown.scene))
        self._sentences += now.sentences
        self._lengths.append(len(self._sentences))
        if step % _CHECKPOINT_EVERY == 0:
            self._checkpoints.append(states.position(0, step))
        self._actions.append(action)

    def _go_back(self, step: int) -> None:
        del self._actions[step:], self._asked[step:], self._lengths[step + 1 :]
        del self._sentences[self._lengths[-1] :], self._checkpoints[step // _CHECKPOINT_EVERY + 1 :]
        checkpoint = self._checkpoints[-1]
        self._states, self._narrator = StateArray.at(self._rules, checkpoint), self._new_narrator()
        for action in self._actions[checkpoint.step :]:
            self._states.play(np.array([action]), self._rewards)
        self._narrator.follow(self._states)
