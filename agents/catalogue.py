"""Finding a bot by its name."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from agents import search, uniform
from agents.bot import Bot
from agents.compiled_bot import CompiledBot
from agents.kits import part
from agents.network import weights
from agents.outlook import load_outlook
from agents.user_bot import UserBot, import_bot
from cardtable.options import OneOf, Rules, Whole


def _random(name: str, rules: Rules, seed: int | None) -> Bot:
    return CompiledBot(name, rules, seed, uniform, (rules.game.engine,))


def _heuristic(name: str, rules: Rules, seed: int | None, weights: str = "STYLES") -> Bot:
    styles = getattr(part(rules, "style"), weights)
    return CompiledBot(name, rules, seed, part(rules, "heuristic"), arguments=(styles,))


def _search(name: str, rules: Rules, seed: int | None, simulations: int | None = None) -> Bot:
    guide = part(rules, "guide")
    aides = rules.game.engine, part(rules, "heuristic"), guide
    effort = guide.effort(rules)
    effort = effort._replace(simulations=simulations or effort.simulations)
    arguments = part(rules, "style").STYLES, load_outlook(rules), *effort
    return CompiledBot(name, rules, seed, search, aides, arguments)


def _network(name: str, rules: Rules, seed: int | None) -> Bot:
    layers = weights.read(weights_path(name, rules), rules).layers
    return weights.network_bot(name, rules, seed, layers)


# A version plays the same for ever. A bare name means the last version listed.
_VERSIONS: dict[str, Callable[..., Bot]] = {
    "random-v0": _random,
    "heuristic-v0": _heuristic,
    "search-v0": _search,
    "ppo-v0": _network,
}
_NEWEST = {version.rpartition("-")[0]: version for version in _VERSIONS}

BUILT_IN = tuple(_NEWEST)


def weights_path(name: str, rules: Rules) -> Path:
    """The file of a built-in network, or else `name` itself."""
    version = _NEWEST.get(name, name)
    if _VERSIONS.get(version) is _network:
        return Path(__file__).parent / rules.game.name / f"{version}.safetensors"
    return Path(name)


def load(bot: Any, rules: Rules, seed: int | None = 0) -> Bot:
    """A bot for these rules: a built-in name, a weights file, `"my_module:MyBot"`, or a class.

    The result's `name` says which version a bare name stood for.
    """
    if not isinstance(rules, Rules):
        raise ValueError(f"rules must be a game's Rules, such as env.rules, not {rules!r:.80}")
    if isinstance(bot, Bot):
        return bot
    if not isinstance(bot, str | os.PathLike):
        return UserBot(getattr(bot, "__name__", repr(bot)), rules, seed, bot)
    name = os.fspath(bot)
    version = _NEWEST.get(name, name)
    if version in _VERSIONS:
        return _VERSIONS[version](version, rules, seed)
    stem, _, detail = name.partition("@")
    make = _VERSIONS.get(version := _NEWEST.get(stem, stem))
    if make is _heuristic:
        OneOf("plain")(f"the style of {stem}", detail)
        return _heuristic(f"{version}@{detail}", rules, seed, "PLAIN")
    if make is _search:
        given = int(detail) if detail.isdecimal() and len(detail) < 20 else detail
        simulations = Whole(1, 10**7)(f"the simulations of {stem}", given)
        return _search(f"{version}@{simulations}", rules, seed, simulations)
    if name.endswith(".safetensors") or os.path.isfile(name):
        return _network(name, rules, seed)
    if ":" in name:
        return UserBot(name, rules, seed, import_bot(name))
    raise ValueError(
        f"there is no bot {name!r}: give {', '.join(BUILT_IN)}, a weights file or my_module:MyBot"
    )
