"""`kungfood-v1` is `-v0` with other defaults."""

import pickle
from collections import Counter

import pytest

import kungfoodenv
from cardtable import records
from kungfoodenv import kungfood_v0, kungfood_v1
from kungfoodenv.deck_file import to_csv
from tests.playing import dealt, play

KI = {2: 30, 3: 15, 4: 12, 5: 10, 6: 8, 7: 8, 8: 8}


@pytest.mark.parametrize("players", KI)
def test_the_versions_have_the_same_spaces(players):
    old, new = (dealt(version.GAME, num_players=players) for version in (kungfood_v0, kungfood_v1))
    assert new.action_names == old.action_names
    assert new.observation_space("player_0") == old.observation_space("player_0")
    assert new.reveal().ki == (KI[players],) * players


def test_the_bare_names_are_those_of_the_newest():
    rules = kungfoodenv.Rules()
    assert (rules.game.id, rules.victory, rules.starting_ki) == ("kungfood-v1", "outright", KI[4])


def test_the_deck_lacks_nine_interrupts_and_nothing_else():
    old, new = Counter(kungfood_v0.Rules().cards), Counter(kungfood_v1.Rules().cards)
    assert old - new == {"dinner-gong": 3, "stray-trolley": 3, "flour-cloud": 3}
    assert not new - old


@pytest.mark.parametrize(
    "stored",
    [
        lambda rules: rules,
        lambda rules: kungfood_v1.Rules(**rules.options()),
        lambda rules: pickle.loads(pickle.dumps(rules)),
    ],
    ids=["itself", "options", "pickle"],
)
def test_ki_follows_the_size_of_the_table_unless_it_was_given(stored):
    default, given = stored(kungfood_v1.Rules()), stored(kungfood_v1.Rules(starting_ki=KI[4]))
    assert (default.victory, default.starting_ki, len(default.cards)) == ("outright", KI[4], 94)
    assert {size: default.replace(num_players=size).starting_ki for size in KI} == KI
    assert {given.replace(num_players=size).starting_ki for size in KI} == {KI[4]}


def test_each_version_plays_the_others_deck_as_a_file():
    old, new = kungfood_v0.Rules(), kungfood_v1.Rules()
    assert new.replace(deck_file={"csv": to_csv(old.deck)}).cards == old.cards
    assert old.replace(deck_file={"csv": to_csv(new.deck)}).cards == new.cards
    assert new.replace(deck_file={"csv": to_csv(new.deck)}).deck_file is None


def test_a_record_keeps_its_version_and_a_game_with_no_winner(tmp_path):
    env = play(dealt(kungfood_v1.GAME, num_players=6, max_turns=1, starting_ki=100))
    assert env.outcome.winners == ()
    env.record().save(tmp_path / "game.json")
    record = records.load(tmp_path / "game.json")
    assert (record.rules, record.replay().outcome) == (env.rules, env.outcome)
