"""A bot is known by how it plays."""

import random

import numpy as np
import pytest

import agents
import kabooenv
from experiments.identity import Played, fingerprint, first_change, recall

SHORT = kabooenv.Rules(num_players=2, max_turns=3)


def test_a_fingerprint_is_of_the_play_and_of_nothing_else(tmp_path):
    def reads(seat):
        return seat.legal_actions[int((tmp_path / "place").read_text())]

    found = []
    for place in ("0", "-1"):
        (tmp_path / "place").write_text(place)
        found.append(fingerprint(reads, SHORT))
    assert found[0] == fingerprint(lambda seat: min(seat.legal_actions), SHORT) != found[1]
    assert fingerprint("heuristic", SHORT) is fingerprint("search-v0@5", SHORT) is None


def test_a_small_change_to_a_policys_chances_shows():
    def tilted(by):
        def function(seen, masks):
            return masks * (1 + by * (np.arange(masks.shape[1]) % 2))

        return agents.Policy(function, observation="raw", actions="legal")

    one, again, other = (fingerprint(tilted(by), SHORT) for by in (0, 0, 0.05))
    assert one == again != other


def test_a_bot_that_draws_from_global_generators_repeats_and_leaves_them_as_they_were():
    def dice(seat):
        return random.choice(seat.legal_actions[: 1 + np.random.randint(9)])

    first = fingerprint(dice, SHORT)
    random.random()
    before = random.getstate()
    assert fingerprint(dice, SHORT) == first
    assert random.getstate() == before


def test_a_fault_must_come_again_unless_it_was_a_rare_accident():
    whole, failed, late = Played(b"abc"), Played(b"a", True), Played(b"a", True, True)
    same = [(whole, whole)] * 20
    assert first_change([*same, (late, whole), (whole, late), (failed, failed)]) is None
    assert first_change([*same, (failed, whole)]) == 20
    assert first_change([*same, (late, Played(b"xbc"))]) == 20
    assert first_change([(late, whole)] * 20) == 0


@pytest.mark.parametrize(
    ("given", "stored", "is_meant"),
    [
        ("search@50", "search-v0@50", True),
        ("kungfood/ppo", "kungfood-v0/ppo-v0", True),
        ("kungfood-v1/ppo", "kungfood-v0/ppo-v0", False),
        ("search", "search-v0@50", False),
        ("ppo-v1", "ppo-v0", False),
        ("ppo", None, False),
    ],
)
def test_a_bare_name_means_the_stored_version(given, stored, is_meant):
    assert recall(given, stored) == (stored if is_meant else given)
