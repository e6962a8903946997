"""Finding a bot by its name."""

import functools
import os
from pathlib import Path
from typing import Any

import numpy as np

from agents import random_bot, tabular
from agents.bot import Bot
from agents.compiled_bot import CompiledBot
from agents.description import Heuristic, Network, NetworkSearch, Search, Version, describe
from agents.network import weights
from agents.policy import Policy, PolicyBot, as_policy
from agents.search import network_rollouts, rollouts
from agents.search.belief import read_belief
from agents.search.value_network import read_value_network
from agents.text_bot import TextBot, TextPlayer
from agents.user_bot import NETWORKS, UserBot, import_bot
from cardtable.compiler import Array
from cardtable.core.game import Rules
from cardtable.core.options import IntRange, OneOf
from cardtable.core.state_array import StateArray
from cardtable.core.text import short_repr

BUILT_IN = ("random", "heuristic", "search", "ppo")
MAX_TEMPERATURE = 100


class RandomBot(CompiledBot):
    def chances(self, states: StateArray) -> Array:
        masks = states.action_masks()
        return masks / np.maximum(masks.sum(axis=1, keepdims=True), 1)


class HeuristicBot(CompiledBot):
    def chances(self, states: StateArray) -> Array:
        return self._one_hot(states)


def load(bot: Any, rules: Rules, seed: int | None = 0) -> Bot:
    """A bot for these rules: a built-in name, a file, `"my_module:MyBot"`, a class, a `Policy` or
    a MaskablePPO. The result's `name` says which version a bare name stood for.
    """
    if not isinstance(rules, Rules):
        raise ValueError(
            f"rules must be a game's Rules, such as env.rules, not {short_repr(rules)}"
        )
    if isinstance(bot, Bot):
        return bot
    if not isinstance(bot, str | os.PathLike):
        bot = as_policy(bot)
        return _users(getattr(bot, "__name__", repr(bot)), rules, seed, bot)
    name = os.fspath(bot)
    if version := _version(name, rules):
        made: Any = _built_in(versioned(name, rules), version, rules, seed)
        made.is_built_in = True
        return made
    if name.lower().endswith(".onnx"):
        return PolicyBot(name, rules, seed, Policy.from_onnx(name))
    if name.lower().endswith((".zip", ".pt", ".pth")):
        raise ValueError(
            f"{name}: is a pickle, which cardtable does not read. Load it yourself. {NETWORKS}"
        )
    file, variant = split_temperature(name)
    if file.endswith(".safetensors") or os.path.isfile(file):
        if weights.metadata_of(file).get("format") == tabular.FORMAT:
            if variant is not None:
                raise ValueError(f"{file}: an equilibrium takes no temperature")
            return tabular.read(file, file, rules, seed)
        return _network(file, Path(file), rules, seed, variant)
    if ":" in name:
        return _users(name, rules, seed, as_policy(import_bot(name)))
    raise ValueError(
        f"there is no bot {short_repr(name)} for {rules.game.id}: "
        f"give {', '.join(built_in(rules))}, a weights or ONNX file, "
        "my_module:MyBot or my_module:policy"
    )


def built_in(rules: Rules) -> dict[str, str]:
    """The bare name of each bot that this game has, and the version that it means.

    That is the newest, but a search gives way to an older one if its network cannot play the rules.
    """
    stems = (name.rpartition("-")[0] for name in describe(rules.game).bots)
    return {stem: _newest(stem, rules) for stem in stems}


def versioned(name: str, rules: Rules) -> str:
    """`search@50` as `search-v1@50`, for a run to store. Any other name stays as it is."""
    stem, at, variant = name.partition("@")
    return _newest(stem, rules) + at + variant if _version(name, rules) else name


def weights_path(name: str, rules: Rules) -> Path:
    """The file of a built-in network, or else `name` itself."""
    version = _version(name, rules)
    return version.weights if isinstance(version, Network) else Path(split_temperature(name)[0])


def split_temperature(name: str) -> tuple[str, str | None]:
    """`weights.safetensors@1` as the file and what follows `@`. A file's own name may have one."""
    file, at, variant = name.rpartition("@")
    is_split = at and file.endswith(".safetensors") and not os.path.isfile(name)
    return (file, variant) if is_split else (name, None)


def _newest(stem: str, rules: Rules) -> str:
    """The version that a bare name means. Any other name stays as it is."""
    for name, version in reversed(list(describe(rules.game).bots.items())):
        if name.rpartition("-")[0] == stem and (
            not isinstance(version, NetworkSearch) or _can_play(version.network.weights, rules)
        ):
            return name
    return stem


@functools.lru_cache(maxsize=64)
def _can_play(path: Path, rules: Rules) -> bool:
    """A damaged file is an error."""
    return not weights.read_to_train(path, rules).misfit(rules)


def _users(name: str, rules: Rules, seed: int | None, bot: Any) -> Bot:
    if isinstance(bot, Policy):
        return PolicyBot(bot.name or name, rules, seed, bot)
    if isinstance(bot, TextBot):
        return TextPlayer(rules, seed, bot)
    return UserBot(name, rules, seed, bot)


def _version(name: str, rules: Rules) -> Version | None:
    stem, at, _ = name.partition("@")
    if at and os.path.isfile(name):
        return None
    return describe(rules.game).bots.get(_newest(stem, rules))


def _built_in(name: str, version: Version, rules: Rules, seed: int | None) -> Bot:
    stem, at, variant = name.partition("@")
    bare, engine = stem.rpartition("-")[0], rules.game.engine
    match version:
        case Heuristic(policy, parameters, plain):
            if at:
                OneOf("plain")(f"the variant of {bare}", variant)
            return HeuristicBot(name, rules, seed, policy, arguments=(plain if at else parameters,))
        case Search(heuristic, model, value_network, budget_of):
            name, budget = _with_simulations(name, budget_of(rules))
            arguments = heuristic.parameters, read_value_network(value_network, rules), *budget
            helpers = engine, heuristic.policy, model
            return CompiledBot(name, rules, seed, rollouts, helpers, arguments)
        case NetworkSearch(Network(path), model, belief, network_budget_of):
            name, budget = _with_simulations(name, network_budget_of(rules))
            network = weights.read(path, rules)
            encoder = describe(rules.game).encoder(network.format_version)
            pruned = network.actions == "sensible"
            arguments = network.layers, pruned, read_belief(belief, rules), *budget
            return CompiledBot(
                name, rules, seed, network_rollouts, (engine, encoder, model), arguments
            )
        case Network(path):
            return _network(stem, path, rules, seed, variant if at else None)
        case _ if at:
            raise ValueError(f"there is no bot {short_repr(name)}: {bare} takes nothing after @")
        case _:
            return RandomBot(name, rules, seed, random_bot, (engine,))


def _with_simulations(name: str, budget: Any) -> tuple[str, Any]:
    """The name and the budget of a search that may have a number after `@`."""
    stem, at, variant = name.partition("@")
    if not at:
        return name, budget
    given = int(variant) if variant.isdecimal() and len(variant) < 20 else variant
    simulations = IntRange(1, 10**7)(f"the simulations of {stem.rpartition('-')[0]}", given)
    return f"{stem}@{simulations}", budget._replace(simulations=simulations)


def _network(
    name: str, path: Path, rules: Rules, seed: int | None, variant: str | None = None
) -> Bot:
    """`variant` is the temperature. Without one, a network takes its best choice."""
    if variant is None:
        return weights.read(path, rules).bot(name, rules, seed)
    try:
        temperature = float(variant)
    except ValueError:
        temperature = -1
    if not 0 <= temperature <= MAX_TEMPERATURE:
        raise ValueError(
            f"the temperature of {name} must be from 0 to {MAX_TEMPERATURE}, "
            f"not {short_repr(variant)}"
        )
    return weights.read(path, rules).bot(f"{name}@{variant}", rules, seed, temperature)
