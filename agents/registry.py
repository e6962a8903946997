"""Finding a bot by its name."""

import os
from pathlib import Path
from typing import Any

from agents import random_bot
from agents.bot import Bot
from agents.compiled_bot import CompiledBot
from agents.description import Heuristic, Network, Search, Version, describe
from agents.network import weights
from agents.search import rollouts
from agents.search.value_network import read_value_network
from agents.user_bot import UserBot, import_bot
from cardtable.core.game import Rules
from cardtable.core.options import IntRange, OneOf
from cardtable.core.text import shown

BUILT_IN = ("random", "heuristic", "search", "ppo")


def load(bot: Any, rules: Rules, seed: int | None = 0) -> Bot:
    """A bot for these rules: a built-in name, a weights file, `"my_module:MyBot"`, or a class.

    The result's `name` says which version a bare name stood for.
    """
    if not isinstance(rules, Rules):
        raise ValueError(f"rules must be a game's Rules, such as env.rules, not {shown(rules)}")
    if isinstance(bot, Bot):
        return bot
    if not isinstance(bot, str | os.PathLike):
        return UserBot(getattr(bot, "__name__", repr(bot)), rules, seed, bot)
    name = os.fspath(bot)
    if version := _version(name, rules):
        return _built_in(versioned(name, rules), version, rules, seed)
    if name.endswith(".safetensors") or os.path.isfile(name):
        return _network(name, Path(name), rules, seed)
    if ":" in name:
        return UserBot(name, rules, seed, import_bot(name))
    raise ValueError(
        f"there is no bot {shown(name)} for {rules.game.id}: give {', '.join(built_in(rules))}, "
        "a weights file or my_module:MyBot"
    )


def built_in(rules: Rules) -> dict[str, str]:
    """The bare name of each bot that this game has, and the version that it means."""
    return {version.rpartition("-")[0]: version for version in describe(rules.game).bots}


def versioned(name: str, rules: Rules) -> str:
    """`search@50` as `search-v0@50`, for a run to store. Any other name stays as it is."""
    stem, at, variant = name.partition("@")
    return built_in(rules).get(stem, stem) + at + variant if _version(name, rules) else name


def weights_path(name: str, rules: Rules) -> Path:
    """The file of a built-in network, or else `name` itself."""
    version = _version(name, rules)
    return version.weights if isinstance(version, Network) else Path(name)


def _version(name: str, rules: Rules) -> Version | None:
    stem, at, _ = name.partition("@")
    if at and os.path.isfile(name):
        return None
    return describe(rules.game).bots.get(built_in(rules).get(stem, stem))


def _built_in(name: str, version: Version, rules: Rules, seed: int | None) -> Bot:
    stem, at, variant = name.partition("@")
    bare, engine = stem.rpartition("-")[0], rules.game.engine
    match version:
        case Heuristic(policy, parameters, plain):
            if at:
                OneOf("plain")(f"the style of {bare}", variant)
            return CompiledBot(name, rules, seed, policy, arguments=(plain if at else parameters,))
        case Search(heuristic, model, value_network, budget_of):
            budget = budget_of(rules)
            if at:
                given = int(variant) if variant.isdecimal() and len(variant) < 20 else variant
                simulations = IntRange(1, 10**7)(f"the simulations of {bare}", given)
                name, budget = f"{stem}@{simulations}", budget._replace(simulations=simulations)
            arguments = heuristic.parameters, read_value_network(value_network, rules), *budget
            helpers = engine, heuristic.policy, model
            return CompiledBot(name, rules, seed, rollouts, helpers, arguments)
        case _ if at:
            raise ValueError(f"there is no bot {shown(name)}: {bare} takes nothing after @")
        case Network(path):
            return _network(name, path, rules, seed)
        case _:
            return CompiledBot(name, rules, seed, random_bot, (engine,))


def _network(name: str, path: Path, rules: Rules, seed: int | None) -> Bot:
    network = weights.read(path, rules)
    return weights.network_bot(name, rules, seed, network.layers, 0.0, network.format_version)
