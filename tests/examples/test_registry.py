"""What is refused as a game registers, and what a broken package costs the others."""

import importlib

import pytest

from cardtable.core import registry
from cardtable.core.registry import find, for_every_game, game_ids
from cardtable.render import plain
from tests.examples.installing import on_the_path, write_kuhn_metadata, write_metadata
from tests.examples.planting import planted

ACTIONS, POSITION = 'return ["bet"]', '"position", (players,), 0, 1'
DECORATOR = "@dataclass(frozen=True, init=False)\n"


def load(*changes):
    with planted(*changes) as folder:
        write_kuhn_metadata(folder)
        try:
            return find("kuhn")
        except ValueError:
            assert "kuhn-v0" not in registry.GAMES
            raise


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (ACTIONS, "return list(map(str, range(256)))", "has 257 actions, and the limit is 256"),
        (ACTIONS, 'return ["pass"]', "two actions named 'pass'"),
        (POSITION, '"position", (2809,), 0, 1', "2,817 entries in its observation, and the limit"),
        (POSITION, '"position", (players,), 0, 128', "position from 0 to 128, and an entry goes"),
        (POSITION, '"seat", (players,), 0, 1', "lacks at.seat"),
        ("    at: Offsets\n", "", "lacks at.cards"),
        ("option(2, IntRange(2, MAX_PLAYERS)", "option(9, IntRange(2, 9)", "9 players, and the"),
        ("np.int8, MAX_PLAYERS]", "np.int8, 70_000]", "bytes in its state, and the limit"),
        ("class State(BaseState):", "class State:", "must be the dtype_of a subclass of BaseState"),
        ("def redeal(", "def deal_again(", "the engine of kuhn-v0 lacks redeal"),
        ("engine=engine,", "engine=vars(engine),", "the engine of kuhn-v0 must be a module"),
        ('("", "fold", "showdown")', '("fold", "showdown")', 'endings of kuhn-v0 must be ""'),
        (DECORATOR, "", r"need @dataclass\(frozen=True, init=False\)"),
        (DECORATOR, "@dataclass(frozen=True)\n", r"need @dataclass\(frozen=True, init=False\)"),
        ('name="kuhn"', 'name="Kuhn poker"', "'Kuhn poker-v0' is no id of a game"),
        ('name="kuhn"', 'name="kaboo"', "kaboo-v0 is taken by kabooenv"),
        ('title="Kuhn poker"', 'title="kung food"', "has the title of kungfood-v0"),
        ("env=KuhnEnv", "env=__import__('kabooenv').raw_env", "CardEnv apart from kaboo-v0's"),
        ("env=KuhnEnv", "env=CardEnv", "a subclass of CardEnv"),
        ("version=0", "version=1", "its entry point, kuhnenv, does not register it"),
        ("RANKS = ", "RANKS = 1 / 0, ", "importing kuhnenv failed with ZeroDivisionError"),
    ],
)
def test_a_game_is_refused(old, new, said):
    with pytest.raises(ValueError, match=said):
        load((old, new))
    assert find("kaboo").env.game is find("kaboo")


def test_the_limits_themselves_are_admitted():
    rules = load(
        (ACTIONS, "return list(map(str, range(255)))"), (POSITION, '"position", (2808,), 0, 1')
    ).rules()
    assert (len(rules.action_names), rules.layout.size) == (256, 2816)


def test_options_past_a_limit_are_refused_before_compiled_code_runs():
    game = load((ACTIONS, "return list(map(str, range(100 * self.bet)))"))
    with pytest.raises(ValueError, match="has 301 actions"):
        game.make_env(bet=3).reset()


@pytest.mark.filterwarnings("ignore:.*Overriding environment")
def test_a_game_is_listed_before_it_is_imported_and_may_be_reloaded():
    with planted() as folder:
        write_kuhn_metadata(folder)
        assert "kuhn-v0" in set(game_ids()) - set(registry.GAMES)
        first = find("kuhn")
        assert find("kuhn-v0") is first
        assert importlib.reload(importlib.import_module("kuhnenv")).GAME is find("kuhn")
        assert find("kuhn") is not first


def test_a_broken_package_is_a_warning_to_the_users_of_other_games(tmp_path):
    with on_the_path(tmp_path):
        write_metadata(tmp_path, "broken", {"snap-v0": "no_such_module"})
        seen = []
        with pytest.warns(UserWarning, match="game snap-v0: importing no_such_module failed"):
            for_every_game(seen.append)
        assert find("kaboo") in seen


def test_two_packages_cannot_claim_one_id(tmp_path):
    with on_the_path(tmp_path):
        write_metadata(tmp_path, "one", {"snap-v0": "snap_one"})
        write_metadata(tmp_path, "two", {"snap": "snap_two"})
        with pytest.raises(ValueError, match="both snap_one and snap_two claim it"):
            find("snap")


@pytest.mark.parametrize(
    ("names", "key"),
    [(["Bet"], "pass"), (["all in"], None), (["quit"], None), (["bet", "BET"], None)],
)
def test_actions_are_numbered_if_a_name_cannot_be_typed(names, key):
    class Scene:
        rules = load((ACTIONS, f"return {names}")).rules()

    assert plain.choice(Scene, "pass") == ("choose pass", key)
