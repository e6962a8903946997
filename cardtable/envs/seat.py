"""All that a fair player may have."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from cardtable.compiler import Array
from cardtable.core.history import Events, events_as_data, events_from_data
from cardtable.core.rng import check_seed, fold_in
from cardtable.core.state_array import StateArray
from cardtable.envs.batch import Batch, check_size
from cardtable.pickling import reduced
from cardtable.render.menu import Menu
from cardtable.render.recall import from_memory, information_state_of, recall
from cardtable.render.screen import Scene, as_text
from cardtable.render.story import Narrator


class Seat:
    """A snapshot of a game from one seat.

    It does not hold the true game: the cards that the seat has not seen are dealt again as it is
    made, so not even a bot that reads its private fields can cheat.
    """

    def __init__(
        self,
        game: StateArray,
        index: int,
        events: Events | None = None,
        memory: str = "perfect",
        players: Sequence[str] | None = None,
    ) -> None:
        """Takes over `game`, which must be a copy of one game. The rest is for its text."""
        game.hide_from(index)
        self._hold(game, index, events, memory, players)

    @classmethod
    def received(
        cls, world: StateArray, index: int, events: Events | None, legal: tuple[int, ...]
    ) -> Self:
        """From a referee, who has done the work: `world` is its game `hidden_from` this seat."""
        seat = cls.__new__(cls)
        seat._hold(world, index, events, "perfect", None)
        seat._legal = legal
        return seat

    def __reduce__(self) -> tuple[Any, ...]:
        own = {"world": self._world, "index": self.index, "memory": self.memory}
        told = {"events": self._events and events_as_data(self._events), "players": self._players}
        return reduced("seat", own | told, type(self))

    @classmethod
    def from_data(cls, world: StateArray, index: int, events: Any, **words: Any) -> Self:
        seat = cls.__new__(cls)
        seat._hold(world, index, events and events_from_data(events), **words)
        return seat

    def __deepcopy__(self, memo: Any) -> Self:
        """Its events are not told for that."""
        seat = object.__new__(type(self))
        seat._hold(self.world(), self.index, self._events, self.memory, self._players)
        return seat

    def _hold(
        self,
        game: StateArray,
        index: int,
        events: Events | None,
        memory: str,
        players: Sequence[str] | None,
    ) -> None:
        self._events, self.memory, self._players = events, memory, players
        self._world = game
        self._legal: tuple[int, ...] | None = None
        self.index = index
        self.rules = game.rules
        self.action_names = game.rules.action_names

    @cached_property
    def observation(self) -> dict[str, Array]:
        return self._world.observe(self.index)

    @cached_property
    def view(self) -> Any:
        return self._world.view(self.index)

    @cached_property
    def information_state(self) -> int:
        """A 64-bit hash of all that the seat has seen, in order."""
        return information_state_of(self._events)

    @property
    def legal_actions(self) -> tuple[int, ...]:
        if self._legal is None:
            self._legal = self._world.legal_actions(self.index)
        return self._legal

    def sample_world(self, seed: int | None = None) -> Any:
        """A `CardEnv` at the same point, with all that this seat does not know dealt again."""
        seed = check_seed(seed)
        world = self._world.copy()
        world.redeal(self.index, seed)
        world.renew_ids(np.zeros(1, np.int64))  # to a bot that remembers, it is another game
        if self._events:
            world.keep_histories()[0].earlier = {self.index: self._events}
        return self.rules.game.env.resume(world, seed)

    def sample_worlds(self, n: int, seed: int | None = None, threads: int = 1) -> Batch:
        """`n` such games, as a batch that does not deal again: a game that ends stays done.

        Game i is that of `sample_world(int(batch.seeds[i]))`.
        """
        n, seed = check_size(self.rules, n, "n"), check_seed(seed)
        worlds = self._world.select(np.zeros(n, np.intp))
        seeds = fold_in(seed, np.arange(n))
        worlds.redeal(self.index, seeds)
        worlds.renew_ids(np.arange(n))
        return Batch.resume(worlds, seeds, seed, threads)

    def world(self) -> StateArray:
        """One game that agrees with all that this seat knows, for compiled bots."""
        return self._world.copy()

    def text(self) -> str:
        """The table as this seat knows it, its `events`, and the question."""
        return as_text(self.scene, self.events())

    def events(self) -> tuple[str, ...]:
        """All that has happened from its last answer on, or from the deal: a sentence each."""
        return tuple(self._told()[1])

    def history(self) -> tuple[str, ...]:
        """All that has happened from the deal on. It ends with the `events`."""
        before, latest = self._told()
        return (*before, *latest)

    def _told(self) -> Sequence[Sequence[str]]:
        return (self._events or recall(self.world(), 0, self.index, self.memory, self._players))()

    def from_memory(self) -> "Seat":
        """This seat with the words of `memory="none"`, which remind it of no card."""
        if self.memory == "none":
            return self
        return Seat(self.world(), self.index, from_memory(self._events), "none", self._players)

    def choices(self) -> dict[str, str]:
        """Each legal choice, as `parse` takes it, and what it does."""
        return self.menu.choices()

    def parse(self, text: str) -> int:
        """The action for one of the `choices`. Any other text is a `ValueError` that lists them."""
        if not self.legal_actions:
            raise ValueError(f"player_{self.index} is not being asked, so it has no choices")
        return self.menu.parse(text)

    @cached_property
    def scene(self) -> Scene:
        narrator = Narrator(self.rules, self.index, self._players, True, self.memory)
        return narrator.scene(self._world)

    @cached_property
    def menu(self) -> Menu:
        return Menu(self.scene, self.legal_actions)
