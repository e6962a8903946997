"""What a learner is shown: the settings `observation`, `actions` and `memory`."""

import functools
from typing import Any

import numpy as np

from cardtable.compiler import Array, kernel, prefetch
from cardtable.core.checks import check_rewards
from cardtable.core.game import Rules
from cardtable.core.options import OneOf
from cardtable.core.state_array import StateArray
from cardtable.layout import Layout, SectionSpec, fill
from cardtable.pickling import reduced

SETTINGS = {
    "observation": OneOf("raw", "float"),
    "actions": OneOf("legal", "sensible"),
    "memory": OneOf("perfect", "faces", "none"),
}


class Observer:
    """Turns games into observations and action masks. The settings never change a game."""

    def __init__(
        self,
        rules: Rules,
        observation: str = "raw",
        actions: str = "legal",
        memory: str = "perfect",
    ) -> None:
        given = zip(SETTINGS.items(), (observation, actions, memory), strict=True)
        self.rules, self.settings = (
            rules,
            {name: admit(name, value) for (name, admit), value in given},
        )
        self.memory = memory
        self.remembers, self.prunes = memory == "perfect", actions == "sensible"
        self.is_default = observation == "raw" and self.remembers and not self.prunes
        self._encoding = rules.game.encodings.get((observation, memory))
        self._scale: Array | None = None
        self.arguments: tuple[Any, ...] = ()
        dtype = np.float32 if observation == "float" else np.int8
        if self._encoding:
            self.layout = Layout(self._encoding.sections(rules.setup[0]), dtype)
            self.arguments = self._encoding.arguments(rules.setup[0])
        elif not self.remembers:
            raise ValueError(f"memory must be 'perfect' in {rules.game.title}, not {memory!r}")
        elif observation == "float":  # for a game that has no encoding of its own
            self._scale = 1 / np.abs(rules.layout.bounds(), dtype=np.float32).max(axis=0, initial=1)
            self.layout = Layout(
                [
                    SectionSpec(name, part.shape, -(part.low < 0), 1, part.meaning, part.columns)
                    for name, part in rules.layout.items()
                ],
                dtype,
            )
        else:
            self.layout = rules.layout

    @classmethod
    def of(cls, rules: type[Rules], options: dict[str, Any]) -> "Observer":
        """From one dict of these settings and the options of the rules."""
        own = {name: value for name, value in options.items() if name in SETTINGS}
        return cls(rules(**{n: value for n, value in options.items() if n not in own}), **own)

    def __reduce__(self) -> tuple[Any, ...]:
        return reduced("observer", {"rules": self.rules, **self.settings})

    @classmethod
    def from_data(cls, rules: Rules, **settings: str) -> "Observer":
        return cls(rules, **settings)

    def check_skipping(self) -> None:
        if not self.remembers:
            raise ValueError(
                f"skip_forced cannot go with memory={self.memory!r}: "
                "any question may show a card for the only time"
            )

    @property
    def direct_encoder(self) -> tuple[Any, bool] | None:
        """The module that writes an observation from just a state, and whether it `writes_all`."""
        if not self.remembers or self._scale is not None:
            return None
        own = self._encoding
        return (own.module, own.writes_all) if own else (self.rules.game.engine, False)

    def prepare(self, states: StateArray) -> None:
        """Call this on games that have just been dealt."""
        if not self.remembers:
            states.keep_notes()

    def observations(
        self, states: StateArray, seats: Any, reveal: bool = False, out: Array | None = None
    ) -> Array:
        """Of one seat of each game."""
        if states.rules is not self.rules and states.rules != self.rules:
            raise ValueError(f"games of {states.rules} cannot be observed as {self.rules}")
        shape, dtype = (len(states), self.layout.size), np.dtype(self.layout.dtype)
        if out is not None and (out.shape != shape or out.dtype != dtype):
            raise ValueError(f"out must be {dtype} of shape {shape}")
        return self.encode(states, states.each_seat(seats), reveal, out)

    def encode(
        self, states: StateArray, seats: Array, reveal: bool = False, out: Array | None = None
    ) -> Array:
        """`observations`, for arguments that are known to fit."""
        out = np.empty((len(seats), self.layout.size), self.layout.dtype) if out is None else out
        if self._encoding:
            self.prepare(states)
            notes = () if self.remembers else (states.notes,)
            encode = _encoder(self._encoding.module, self._encoding.writes_all, bool(notes))
            states.read(encode, seats, bool(reveal), out, self.arguments, *notes)
        elif self._scale is not None:
            np.multiply(states.observations(seats, reveal), self._scale, out=out)
        else:
            states.read(self.rules.game.kernels.observe, seats, bool(reveal), out)
        return out

    def observation_masks(self, states: StateArray, seats: Any) -> Array:
        if not self._encoding:
            return states.observation_masks(seats)
        return self._hide(self.observations(states, seats))

    def _hide(self, observations: Array) -> Array:
        assert self._encoding
        masks = np.ones(observations.shape, np.int8)
        self._encoding.hide(self.layout, observations, masks)
        return masks

    def action_masks(self, states: StateArray) -> Array:
        """Of the player whom each game asks."""
        masks = states.action_masks()
        self.prune(states, masks)
        return masks

    def prune(self, states: StateArray, legal: Array) -> None:
        """Turns masks of the legal actions into those that are shown."""
        if legal.shape != (len(states), len(states.rules.action_names)):
            raise ValueError(f"masks must be games by actions, not of shape {legal.shape}")
        if self.prunes:
            states.read(states.rules.game.kernels.prune, self.remembers, legal)

    def observe(self, states: StateArray, seat: int) -> dict[str, Array]:
        """One game as PettingZoo observes it."""
        seen = self.observations(states, seat)
        hidden = self._hide(seen) if self._encoding else states.observation_masks(seat)
        return {
            "observation": seen[0],
            "observation_mask": hidden[0],
            "action_mask": self.action_masks(states)[0] * bool(states.games["asked"][0] == seat),
        }

    def observe_every_seat(self, states: StateArray) -> tuple[Array, Array]:
        """One game's observations and observation masks, a row for each seat."""
        seats = np.arange(self.rules.num_players)
        copies = states.select(np.zeros_like(seats))
        seen = self.observations(copies, seats)
        return seen, self._hide(seen) if self._encoding else copies.observation_masks(seats)

    def play_seats(self, states: StateArray, seats: Array, seeds: Any, rewards: Array) -> int:
        """Answers for `seats` each question whose mask has one action, and counts the moves.

        From memory it answers none, since any question may show a card for the only time.
        """
        if not self.remembers:
            return 0
        check_rewards(states.rules, rewards, len(states))
        play = states.rules.game.kernels.play_forced
        return states.play_in_runs(play, seats, self.prunes, rewards, states.notes, forced=True)


@functools.cache
def _encoder(module: Any, writes_all: bool, reads_notes: bool) -> Any:
    def encode(
        states: Array, setups: Array, seats: Array, reveal: bool, out: Array, arguments: Any
    ) -> None:
        for row in range(len(states)):
            prefetch(states, row + 1)
            if not writes_all:
                fill(out[row], 0)
            module.observe(states[row], setups[0], seats[row], reveal, out[row], *arguments)

    def encode_from_notes(
        states: Array,
        setups: Array,
        seats: Array,
        reveal: bool,
        out: Array,
        arguments: Any,
        notes: Array,
    ) -> None:
        for row in range(len(states)):
            prefetch(states, row + 1)
            fill(out[row], 0)
            state, seat = states[row], seats[row]
            module.observe(state, setups[0], seat, reveal, out[row], notes[row], *arguments)

    return kernel(module)(encode_from_notes if reads_notes else encode)
