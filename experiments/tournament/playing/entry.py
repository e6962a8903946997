"""Entering bots in a tournament: each is loaded once, so that a mistake is found at the start."""

import dataclasses
import inspect
import os
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cloudpickle

import agents
from agents.registry import weights_path
from cardtable.core.game import Rules
from cardtable.core.text import printable
from experiments.tournament.playing.bot_process import BotProcess
from experiments.tournament.scheduling.entrant import Entrant, Kind, digest

_WEIGHTS = ".safetensors"


def enter_all(bots: Sequence[Any], rules: Rules) -> tuple[Entrant, ...]:
    """Checks that each bot loads. One that is named again is called `name (2)`."""
    entrants, named = [], Counter[str]()
    for entrant in (enter(bot, rules) for bot in bots):
        name = printable(entrant.name)
        named[name] += 1
        suffix = f" ({named[name]})" if named[name] > 1 else ""
        entrants.append(dataclasses.replace(entrant, name=name + suffix))
    return tuple(entrants)


def enter(bot: Any, rules: Rules) -> Entrant:
    if not isinstance(bot, str | os.PathLike):
        return _enter_object(bot, rules)
    spec = os.fspath(bot)
    if names_a_module(spec):
        with BotProcess(Entrant(spec, Kind.USER, spec), rules) as process:
            folder, files = process.start()
        return Entrant(spec, Kind.USER, spec, digest(files), files, folder)
    name = agents.load(spec, rules).name
    weights = weights_path(name, rules)
    if not weights.is_file():
        return Entrant(name, Kind.BUILT_IN, name)
    files = {f"weights{_WEIGHTS}": weights.read_bytes()}
    kind = Kind.WEIGHTS if weights == Path(name) else Kind.BUILT_IN
    return Entrant(name, kind, name, digest(files), files)


def names_a_module(spec: str) -> bool:
    return ":" in spec and not spec.endswith(_WEIGHTS) and not os.path.isfile(spec)


def load_compiled(entrant: Entrant, rules: Rules) -> agents.Bot:
    """A network is made from the weights that it entered with, whatever its file holds now."""
    if not entrant.files:
        return agents.load(entrant.spec, rules)
    with tempfile.TemporaryDirectory() as folder:
        (weights,) = entrant.unpack(Path(folder))
        return agents.load(weights, rules)


def _enter_object(bot: Any, rules: Rules) -> Entrant:
    """A class or function, which may be one from a notebook that no worker could import."""
    if isinstance(bot, agents.Bot):
        raise ValueError(f"give a tournament the name of a bot, not the loaded bot {bot!r}")
    agents.load(bot, rules)
    name = getattr(bot, "__name__", type(bot).__name__)
    try:
        pickled = cloudpickle.dumps(bot)
    except Exception as error:
        raise ValueError(f"bot {name!r} cannot be sent to a worker: {error}") from error
    entrant = Entrant(name, Kind.USER, name, pickled=pickled)
    with BotProcess(entrant, rules) as process:
        folder, files = process.start()
    sha256 = digest(files or {name: _source(bot) or pickled})
    return Entrant(name, Kind.USER, name, sha256, files, folder, pickled)


def _source(bot: Any) -> bytes | None:
    """Unlike its pickle, the source of a class is the same in every session."""
    try:
        return inspect.getsource(bot).encode()
    except (OSError, TypeError):
        return None
