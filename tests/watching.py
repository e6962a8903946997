"""Following a game as a seat does, for the tests of words and pictures."""

import csv
import io

import numpy as np

from cardtable.render.story import Narrator

ODD_NAMES = (
    "</script><img src=x onerror=alert(1)>",
    "\x1b[2J[bold]{0}\u202e",
    "炒飯 " + "W" * 90,
)


def random_game(game, seed=0, steps=10_000, deck=None, **options):
    """Random play that passes half of the time, so that taps and interrupts do not take over."""
    env, dice = game.env(**options), np.random.default_rng(seed)
    env.reset(seed=seed, options={"deck": deck})
    while env.outcome is None and len(env.history) < steps:
        legal = np.flatnonzero(env.last()[0]["action_mask"])
        env.step(legal[0] if dice.random() < 0.5 else dice.choice(legal))
    return env


def moments(record, seat, addressed=False):
    narrator = Narrator(record.rules, seat, record.players, addressed)
    return narrator.follow_all(env.states for env in record.positions())


def told(table, seat, steps=1):
    """What a seat, or with None the referee, is told of the last steps of a stacked game."""
    record = table.env.record(list("ABCDEFGH")[: table.env.rules.num_players])
    recent = (
        m for m in moments(record, seat, seat is not None) if m.step > len(record.actions) - steps
    )
    return " ".join(news for moment in recent for news in moment.news)


def odd_deck():
    """A Kung Food deck of awkward names, in which chains never have to end."""
    text = io.StringIO()
    rows = csv.writer(text)
    rows.writerow(
        [
            "id",
            "name",
            "type",
            "sound",
            "count",
            "value",
            "resolve",
            "opportunity",
            "compatible",
            "trigger",
            "origin",
        ]
    )
    rows.writerow(["go", ODD_NAMES[0], "start", "Go", 30, 100, 30, 30, "", "", ""])
    for number in range(40):
        name = f"{number}{ODD_NAMES[number % 3]}"
        rows.writerow(
            [
                f"hit{number}",
                name,
                "attack",
                "Aaaaaaaaaaaargh",
                3,
                1,
                1,
                1,
                "Aaaaaaaaaaaargh",
                "",
                "",
            ]
        )
    return {"csv": text.getvalue()}


def events_at_each_question(record, seat, memory="perfect"):
    agent = f"player_{seat}"
    return [
        env.seat(agent).events()
        for env in record.positions(memory=memory)
        if env.agent_selection == agent and env.outcome is None
    ]


class Reader:
    """A bot that keeps the events that it is told."""

    @classmethod
    def family(cls):
        """A subclass that lists its instances in `made`."""
        return type(cls.__name__, (cls,), {"made": []})

    def __init__(self):
        self.told = []
        self.made.append(self)

    def act(self, seat):
        self.index = seat.index
        self.told.append(seat.events())
        return seat.legal_actions[0]
