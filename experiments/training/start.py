"""The network that a run starts from: a file, `ppo`, or another version's, as `kaboo-v0/ppo`."""

from pathlib import Path

import numpy as np

from agents.description import Network, describe
from agents.network import weights
from agents.registry import versioned, weights_path
from cardtable.compiler import Array
from cardtable.core.game import Rules
from cardtable.core.registry import find, versions
from cardtable.core.text import short_repr

_READS = {"item": "items", "seat": "seats", "trunk": "table"}  # a layer's first inputs


def read_start(name: str, rules: Rules) -> weights.Network:
    game, bot = _split(name, rules)
    path = weights_path(bot, game)
    if path == Path(bot) and not Path(name).is_file():
        known = "".join(f"{built_in}, " for built_in in _built_in_networks(rules))
        raise ValueError(f"there is no network {short_repr(name)}: give {known}or a weights file")
    return weights.read_to_train(Path(name) if path == Path(bot) else path, rules)


def start_layers(name: str, rules: Rules, format_version: int | None) -> Array:
    """A later format adds columns to each part of the features. Their weights start at 0."""
    start, layers = read_start(name, rules), weights.blank_layers(rules, 1, format_version)
    features = describe(rules.game).encoder(start.format_version).FEATURES
    for layer in layers.dtype.names or ():
        old, new = start.layers[layer][0], layers[layer][0]
        at = features[_READS[layer]].shape[-1] if layer in _READS else 0
        new[:] = np.insert(old, [at] * (len(new) - len(old)), 0, axis=0)
    return layers


def strongest_start(rules: Rules, format_version: int | None) -> str | None:
    """The newest shipped network that a run on this format of the features can start from."""
    description = describe(rules.game)
    newest = description.encoder(format_version).FORMAT_VERSION
    networks = [name for name, bot in description.bots.items() if isinstance(bot, Network)]
    fitting = [name for name in networks if (read_start(name, rules).format_version or 0) <= newest]
    return fitting[-1] if fitting else None


def versioned_start(name: str, rules: Rules) -> str:
    """`kaboo/ppo` as `kaboo-v0/ppo-v0`, and `ppo` as `ppo-v0`. A file's name stays as it is."""
    game, bot = _split(name, rules)
    if weights_path(bot, game) == Path(bot):
        return name
    return versioned(bot, game) if bot == name else f"{game.game.id}/{versioned(bot, game)}"


def _split(name: str, rules: Rules) -> tuple[Rules, str]:
    game, slash, bot = name.partition("/")
    return (find(game).rules(), bot) if slash and versions(game) else (rules, name)


def _built_in_networks(rules: Rules) -> list[str]:
    games = map(find, versions(rules.game.name))
    return [
        name if game is rules.game else f"{game.id}/{name}"
        for game in games
        for name, version in describe(game).bots.items()
        if isinstance(version, Network)
    ]
