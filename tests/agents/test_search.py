"""`search-v1`: the search that thinks with `ppo-v1`."""

import numpy as np
import pytest

import agents
from agents.compiled_bot import CompiledBot
from agents.description import NetworkBudget, NetworkSearch, describe
from agents.search import network_rollouts
from agents.search.belief import read_belief
from cardtable.envs.batch import Batch
from kabooenv import kaboo_v0
from kungfoodenv import kungfood_v1
from tests.kungfoodenv.table import LARGEST_DECK
from tools import fit_belief
from tools.gain import measure

GAMES = pytest.mark.parametrize("game", [kaboo_v0.GAME, kungfood_v1.GAME], ids=lambda g: g.id)


def search_with(rules, **changes):
    bot, fields = agents.load("search-v1", rules), len(NetworkBudget._fields)
    budget = NetworkBudget(*bot.arguments[-fields:])._replace(**changes)
    description = describe(rules.game)
    helpers = rules.game.engine, description.encoder(), description.newest(NetworkSearch).model
    arguments = *bot.arguments[:-fields], *budget
    return CompiledBot(bot.name, rules, 0, network_rollouts, helpers, arguments)


def share_of_other_choices(bot):
    batch, network, others = Batch(bot.rules, 16, 0), agents.load("ppo-v1", bot.rules), 0
    for _ in range(40):
        actions = network.act_batch(batch)
        others += (bot.act_batch(batch) != actions).mean() / 40
        batch.step(actions)
    return others


@GAMES
def test_it_strays_from_its_network_only_as_far_as_it_is_allowed(game):
    rules = game.rules(num_players=3)
    assert share_of_other_choices(search_with(rules, simulations=12)) > 0.01
    assert share_of_other_choices(search_with(rules, simulations=12, reach=0.0)) == 0
    assert share_of_other_choices(search_with(rules, simulations=12, eta=1e-12)) == 0


def test_it_improves_on_its_network():
    rules = kungfood_v1.Rules(num_players=2)
    found = measure(agents.load("search-v1@48", rules), agents.load("ppo-v1", rules), 40, 8, seed=0)
    assert found.gain.mean > 0


def test_the_belief_tells_the_true_world_from_sampled_ones():
    rules = kungfood_v1.Rules(num_players=2)
    features, truths = fit_belief.positions(rules, "ppo-v1", hands=6000)
    belief = read_belief(describe(rules.game).newest(NetworkSearch).belief, rules)[0]
    hidden = np.maximum(features @ belief["hidden"][:-1] + belief["hidden"][-1], 0)
    picked = (hidden @ belief["score"][:-1]).sum(axis=(2, 3))[:, ::-1].argmax(axis=1)
    assert truths[:, ::-1][np.arange(len(picked)), picked].mean() > 0.4  # a guess gets a quarter


@pytest.mark.parametrize(
    "rules", [kaboo_v0.Rules(call_threshold=17), kungfood_v1.Rules(deck_file=LARGEST_DECK)]
)
def test_where_the_network_cannot_play_the_bare_name_is_the_older_search(rules):
    assert agents.load("search@50", rules).name == "search-v0@50"
    with pytest.raises(ValueError, match=r"ppo-v1.safetensors was trained with"):
        agents.load("search-v1", rules)
