import re

import pytest

import kabooenv
import kungfoodenv
from cardtable.render.menu import Menu
from cardtable.render.story import Narrator
from tests.watching import random_game


@pytest.mark.parametrize(
    ("game", "sample"),
    [(kabooenv, "pass, to tap nothing"), (kungfoodenv, "pass, to bid nothing")],
    ids=["kaboo", "kungfood"],
)
def test_every_choice_reads_well_in_a_hint(game, sample):
    record, hints = random_game(game, steps=400, num_players=3).record(), set()
    for env in record.positions():
        if env.outcome is None:
            seat = env.seat(env.agent_selection)
            scene = Narrator(env.rules, seat.index, addressed=True).follow(env.states)[-1].scene
            hints |= set(map(Menu(scene, seat.legal_actions).entry, seat.legal_actions))
    assert sample in hints
    assert not [hint for hint in hints if re.search(r", to (do not|don't|no) |[!.]$", hint)]
