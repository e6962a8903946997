"""One short game of each kind as text, so that any change of behaviour shows as a diff.

After a change that is meant, run the tests with REWRITE=1, and read the diff.
"""

import zlib
from pathlib import Path

import pytest

from kabooenv import kaboo_v0
from kungfoodenv import kungfood_v0
from tests.playing import dealt, legal_actions, questions
from tests.written import assert_written

GAMES = {
    "kaboo": {"seed": 470, "num_players": 3, "max_slots": 5, "call": "claim", "call_threshold": 25},
    "kungfood": {"seed": 147, "num_players": 3, "starting_ki": 8},
}
FIELDS = {
    "kaboo": ["slots", "held", "discards", "fines", "caller"],
    "kungfood": ["hands", "table", "discards", "damage", "ki", "charges"],
}


def in_words(value):
    if not isinstance(value, tuple):
        return "-" if value is None else str(value)
    nested = any(isinstance(part, tuple) for part in value)
    return (" | " if nested else " ").join(map(in_words, value)) or "-"


def playthrough(game):
    """The table is told in full, then by what changed. The checksum is of the observation."""
    env, told = dealt(game, **GAMES[game.name]), {}

    def changes():
        table = env.reveal()
        for field in FIELDS[game.name]:
            if told.get(field) != (words := in_words(getattr(table, field))):
                told[field] = words
                yield f"    {field}: {words}"

    yield f"{game.id} {GAMES[game.name]}"
    for action in questions(env, GAMES[game.name]["seed"]):
        yield from changes()
        checksum = zlib.crc32(env.last()[0]["observation"].tobytes())
        yield (
            f"{env.agent_selection}, {env.reveal().question}: {env.action_names[action]}"
            f"  (of {len(legal_actions(env))}; observation {checksum:08x})"
        )
    yield from changes()
    yield f"{env.outcome}, rewards {list(env.rewards.values())}"


@pytest.mark.parametrize("game", [kaboo_v0.GAME, kungfood_v0.GAME], ids=lambda game: game.name)
def test_playthrough(game):
    path = Path(__file__).parents[1] / f"{game.name}env" / "playthrough.txt"
    assert_written(path, "\n".join(playthrough(game)) + "\n")
