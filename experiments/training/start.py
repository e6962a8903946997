"""The network that a run starts from: a file, `ppo`, or another version's, as `kaboo-v0/ppo`."""

from pathlib import Path

from agents.description import Network, describe
from agents.network import weights
from agents.registry import versioned, weights_path
from cardtable.core.game import Rules
from cardtable.core.registry import find, full_id, game_ids
from cardtable.core.text import shown


def read_start(name: str, rules: Rules) -> weights.Network:
    game, bot = _split(name, rules)
    path = weights_path(bot, game)
    if path == Path(bot) and not Path(name).is_file():
        known = "".join(f"{built_in}, " for built_in in _built_in_networks(rules))
        raise ValueError(f"there is no network {shown(name)}: give {known}or a weights file")
    return weights.read_to_train(Path(name) if path == Path(bot) else path, rules)


def versioned_start(name: str, rules: Rules) -> str:
    """`kaboo/ppo` as `kaboo-v0/ppo-v0`, and `ppo` as `ppo-v0`. A file's name stays as it is."""
    game, bot = _split(name, rules)
    if weights_path(bot, game) == Path(bot):
        return name
    return versioned(bot, game) if bot == name else f"{game.game.id}/{versioned(bot, game)}"


def _split(name: str, rules: Rules) -> tuple[Rules, str]:
    game, slash, bot = name.partition("/")
    return (find(game).rules(), bot) if slash and full_id(game) in game_ids() else (rules, name)


def _built_in_networks(rules: Rules) -> list[str]:
    games = (find(id_) for id_ in game_ids() if id_.rpartition("-v")[0] == rules.game.name)
    return [
        name if game is rules.game else f"{game.id}/{name}"
        for game in games
        for name, version in describe(game).bots.items()
        if isinstance(version, Network)
    ]
