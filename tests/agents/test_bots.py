"""What holds for all bots: loading, legal play, repeatability and strength."""

import itertools
import operator
import pickle
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

import agents
import kabooenv
import kungfoodenv
from agents.description import Network, describe
from agents.match import over_deals, win_rate
from agents.network import weights
from cardtable.envs.batch import Batch
from experiments.games import rules_for
from kungfoodenv import kungfood_v0, kungfood_v1
from tests.playing import SEEDS, any_options, dealt

QUICK = ["random", "heuristic", "heuristic@plain", "search@8", "ppo"]
FIRST = ["random-v0", "heuristic-v0", "heuristic-v0@plain", "search-v0@8", "ppo-v0"]
VERSIONS = [
    *itertools.product([kabooenv.GAME, kungfood_v0.GAME], FIRST),
    *itertools.product([kabooenv.GAME, kungfood_v1.GAME], ["search-v1@2", "ppo-v1"]),
]


def first_legal(seat):
    return seat.legal_actions[0]


class Counter:
    def __init__(self):
        self.calls = 0

    def act(self, seat):
        self.calls += 1
        return seat.legal_actions[self.calls % len(seat.legal_actions)]


def playable_options(game, name):
    """A network plays only the values that it was trained on, of some options."""
    version = describe(game).bots[name.partition("@")[0]]
    network = getattr(version, "network", version)
    if not isinstance(network, Network):
        return any_options(game)
    about, learnt = weights.read(network.weights, game.rules()), describe(game).encoder()
    choices = {
        option: st.sampled_from(about.option_values.get(option, [getattr(game.rules(), option)]))
        for option in learnt.LEARNT_OPTIONS
        if option != "deck_file"
    }
    drawn = st.builds(operator.or_, any_options(game), st.fixed_dictionaries(choices))
    return drawn.filter(lambda options: options.get("max_slots", 0) >= options.get("hand_size", 0))


@pytest.mark.parametrize(("game", "name"), VERSIONS, ids=lambda x: getattr(x, "id", x))
@given(data=st.data(), seed=SEEDS)
def test_plays_legally_under_any_options(game, name, data, seed):
    options = data.draw(playable_options(game, name))
    batch = Batch(game.rules(**options), 4, seed)
    bot = agents.load(name, batch.rules, seed)
    for step in range(40 if name.startswith("search-v1") else 120):
        actions = bot.act_batch(batch)
        assert batch.action_mask[range(4), actions].all()
        # Random moves lead to positions that good play never reaches.
        batch.step(actions if step % 4 else batch.random_actions())


@pytest.mark.parametrize("name", ["heuristic", "search@8"])
@pytest.mark.parametrize("players", [2, 3])
def test_plays_any_deck(name, players):
    rng = np.random.default_rng(players)
    triggers = itertools.cycle(["start", "attack", "block", "interrupt", "blocked", "rescued"])
    types = ["start", "interrupt", "path"] * 6 + ["attack"] * 50 + ["block"] * 32
    sounds = [f"S{at}" for at in range(40)]
    rows = ["id,type,sound,count,value,resolve,opportunity,compatible,trigger"]
    for at, kind in enumerate(types):
        listed = " ".join(rng.choice(sounds, 15, replace=False)) * (kind in ("attack", "block"))
        numbers = ",".join(map(str, rng.integers(-6, 15, 3)))
        sound, trigger = ("", next(triggers)) if kind == "path" else (sounds[at % 40], "")
        rows.append(f"c{at},{kind},{sound},2,{numbers},{listed},{trigger}")
    deck = {"csv": "\n".join(rows)}
    options = {"deck_file": deck, "hand_limit": 50, "max_turns": 30}
    batch = kungfoodenv.batch(8, 0, num_players=players, **options)
    bot, ended = agents.load(name, batch.rules), np.zeros(len(batch), bool)
    for _ in range(3000):
        batch.step(bot.act_batch(batch))
        ended |= batch.done
        if ended.all():
            break
    assert ended.all()


# Kung Food's heuristic can break a tie by the order of its own hand, which a seat has sorted.
@pytest.mark.parametrize(
    ("game", "name"),
    [
        (kabooenv.GAME, "heuristic"),
        (kabooenv.GAME, "ppo"),
        (kungfood_v0.GAME, "heuristic"),
        (kungfood_v1.GAME, "ppo"),
    ],
)
def test_a_seat_and_the_batch_get_the_same_choice(game, name):
    env = dealt(game, 3, num_players=3)
    bot, everyone = agents.load(name, env.rules), np.array([255], np.uint8)
    while env.outcome is None and len(env.history) < 300:
        action = bot.act(env.seat(env.agent_selection))
        assert action == bot.decide(env.states, everyone, np.zeros(1, np.uint64))[0]
        env.step(action)


def fingerprint(name, rules):
    batch, bot = Batch(rules, 16, 1), agents.load(name, rules, seed=2)
    played = 0
    for _ in range(150):
        actions = bot.act_batch(batch)
        played = zlib.crc32(actions.astype("<i8").tobytes(), played)
        batch.step(actions)
    return played


# Published figures rest on these. A bot that plays otherwise needs a new version.
FINGERPRINTS = {
    ("kaboo", "random-v0"): [1645081373, 1815437671],
    ("kaboo", "heuristic-v0"): [2792277070, 796788897],
    ("kaboo", "heuristic-v0@plain"): [2894883521, 2875897182],
    ("kaboo", "search-v0@16"): [2285032324, 3286014708],
    ("kaboo", "search-v0@300"): [2925772030, 3323546401],  # enough to stop early
    ("kaboo", "ppo-v0"): [1035648207, 2913771390],
    ("kaboo", "search-v1@32"): [1779975016, 223421509],
    ("kaboo", "ppo-v1"): [1626010037, 1283620698],
    ("kungfood-v0", "random-v0"): [314823476, 654032244],
    ("kungfood-v0", "heuristic-v0"): [3666516450, 1514524678],
    ("kungfood-v0", "heuristic-v0@plain"): [3199252747, 963952745],
    ("kungfood-v0", "search-v0@16"): [3462248658, 4111794748],
    ("kungfood-v0", "ppo-v0"): [3274103094, 1144807144],
}


@pytest.mark.parametrize(("game", "name"), FINGERPRINTS)
def test_a_version_plays_the_same_for_ever(game, name):
    played = [fingerprint(name, rules_for(game, {"num_players": players})) for players in (2, 4)]
    assert played == FINGERPRINTS[game, name]


@pytest.mark.parametrize(
    ("game", "stronger", "weaker", "deals"),
    [
        ("kaboo", "heuristic", "random", 100),
        ("kaboo", "search-v0@120", "heuristic", 400),
        ("kaboo", "ppo", "heuristic", 1000),
        ("kungfood-v0", "heuristic", "random", 100),
        ("kungfood-v0", "search-v0@120", "heuristic", 100),
        ("kungfood-v0", "ppo", "heuristic", 200),
    ],
)
def test_each_bot_beats_the_one_below(game, stronger, weaker, deals):
    rules = rules_for(game, {"num_players": 2})
    rate = win_rate(agents.load(stronger, rules), agents.load(weaker, rules), deals, seed=0)
    assert rate.mean - rate.margin > (0.85 if weaker == "random" else 0.5)


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("game", [kabooenv.GAME, kungfood_v0.GAME], ids=lambda game: game.id)
def test_the_heuristic_beats_a_table_that_plays_plainly(game, players):
    rules = game.rules(num_players=players)
    rate = win_rate(agents.load("heuristic", rules), agents.load("heuristic@plain", rules), 300, 0)
    assert rate.mean - rate.margin > 1 / players + 0.1


def test_equal_bots_share_duplicate_deals_equally():
    rate = win_rate("heuristic", "heuristic", 20, 0, kabooenv.Rules(num_players=3))
    assert (rate.mean, rate.games) == pytest.approx((1 / 3, 60))


@pytest.mark.parametrize("wins", [0, 1, 12, 50])
def test_the_interval_holds_wilsons(wins):
    wilson = binomtest(wins, 50).proportion_ci(method="wilson")
    rate = over_deals(np.arange(50) < wins, players=2)
    farther = max(wilson.high - rate.mean, rate.mean - wilson.low)
    assert rate.margin == pytest.approx(farther, abs=1e-4)


def test_win_rate_says_what_it_lacks():
    with pytest.raises(ValueError, match="give rules="):
        win_rate(first_legal, "heuristic", 10, 0)
    with pytest.raises(ValueError, match="deals must be"):
        win_rate(first_legal, "heuristic", 0, 0, kabooenv.Rules())


@pytest.mark.parametrize(("game", "v"), [("kaboo", 1), ("kungfood-v0", 0), ("kungfood-v1", 1)])
def test_a_bare_name_is_the_newest_version(game, v):
    names = [agents.load(bot, rules_for(game, {})).name for bot in (*agents.BUILT_IN, "search@50")]
    assert names == ["random-v0", "heuristic-v0", f"search-v{v}", f"ppo-v{v}", f"search-v{v}@50"]


@pytest.mark.parametrize("name", QUICK)
def test_a_pickled_bot_goes_on_alike(game, name):
    batch = game.make_batch(8, 0)
    bot = agents.load(name, batch.rules, seed=5)
    twin = pickle.loads(pickle.dumps(bot))
    assert bot.act_batch(batch).tolist() == twin.act_batch(batch).tolist()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("heuristc", "no bot 'heuristc'.*heuristic"),
        ("heuristic-v9", "no bot 'heuristic-v9'"),
        ("heuristic@wild", "variant of heuristic.*'plain'.*'wild'"),
        ("search@0", "simulations of search.*not 0"),
        ("search@many", "simulations of search.*'many'"),
        ("nowhere.safetensors", "nowhere.safetensors: there is no such file"),
        ("no_such_module:Bot", "importing 'no_such_module' failed"),
        ("math:Bot", "'math' has no 'Bot'"),
        ("math:pi", "must be a class with act"),
        ("collections:Counter", "must be a class with act"),
    ],
)
def test_a_bad_name_is_refused(name, message):
    with pytest.raises(ValueError, match=message):
        agents.load(name, kabooenv.Rules())


def test_a_bot_refuses_other_rules_and_a_seat_that_is_not_asked():
    env = dealt(kabooenv.GAME)
    with pytest.raises(ValueError, match="player_1 is not being asked"):
        agents.load("heuristic", env.rules).act(env.seat("player_1"))
    with pytest.raises(ValueError, match="cannot play"):
        agents.load("heuristic", kungfoodenv.Rules()).act(env.seat("player_0"))


def test_a_users_function_or_class_plays(game):
    env = dealt(game)
    seat = env.seat("player_0")
    assert agents.load(first_legal, env.rules).act(seat) == seat.legal_actions[0]
    counter, legal = agents.load(Counter, env.rules), seat.legal_actions
    assert [counter.act(seat), counter.act(seat)] == [legal[1 % len(legal)], legal[2 % len(legal)]]


def test_a_users_illegal_action_is_named():
    env = dealt(kabooenv.GAME)
    with pytest.raises(ValueError, match=r"bot '<lambda>': swap \(6\) is not legal"):
        agents.load(lambda seat: 6, env.rules).act(env.seat("player_0"))
