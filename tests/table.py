"""Playing from a stacked deck, by the names of the actions."""

from collections import Counter

import numpy as np


class Table:
    """A game whose deck starts with `front`. The other cards follow in the deck's own order."""

    def __init__(self, env, front, seed=0):
        rest = Counter(env.rules.cards)
        rest.subtract(front)
        env.reset(seed=seed, options={"deck": [*front, *rest.elements()]})
        self.env = env

    def play(self, script):
        """Plays actions, each by whoever is asked. Commas between them are only for the reader."""
        for name in script.replace(",", " ").split():
            self.env.step(self.env.action_names.index(name))
        return self

    def passes(self):
        """Passes for as long as the question stays the same. Returns the seats that were asked."""
        seats, question = [], self.question
        while self.question == question:
            seats.append(self.asked[0])
            self.play("pass")
        return seats

    def seat(self, seat):
        return self.env.seat(f"player_{seat}")

    def view(self, seat=0):
        return self.seat(seat).view

    @property
    def question(self):
        return self.env.reveal().question

    @property
    def asked(self):
        """The seat that is asked, and the question."""
        view = self.env.reveal()
        return view.asked, view.question

    @property
    def legal(self):
        mask = self.env.observe(self.env.agent_selection)["action_mask"]
        return {self.env.action_names[action] for action in np.flatnonzero(mask)}

    @property
    def rewards(self):
        return list(self.env.rewards.values())


def sampled_tables(seat, n=200):
    """The cards of `n` worlds, which `sample_worlds` and `sample_world` must agree on."""
    worlds = seat.sample_worlds(n, seed=0)
    found = [worlds.states.select([row]).view(0, reveal=True) for row in range(n)]
    assert found[-1] == seat.sample_world(int(worlds.seeds[-1])).reveal()
    return found


def sections(env, agent, key="observation"):
    """A vector that a player is given, by the names of its sections."""
    vector = env.observe(agent)[key]
    return {name: section.read(vector) for name, section in env.layout.items()}
