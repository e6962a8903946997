"""Entering bots in a tournament: each is loaded once, so that a mistake is found at the start."""

import contextlib
import dataclasses
import hashlib
import itertools
import json
import os
import sys
import tempfile
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import safetensors.numpy

import agents
from agents.policy import Policy, PolicyBot, as_policy
from agents.registry import split_temperature, weights_path
from agents.tabular import TabularBot
from agents.text_bot import TextBot
from agents.user_bot import import_bot
from cardtable.core.game import Rules
from cardtable.core.text import printable, short_repr
from experiments.identity import source_of, text_bot_digest
from experiments.tournament.hosting.sending import Packer
from experiments.tournament.plan import Entrant, Kind
from experiments.tournament.referee import WEIGHTS_FILE, Referee


def label(bot: Any) -> str:
    """A name as it was given, or what an object calls itself."""
    if isinstance(bot, str | os.PathLike):
        return str(os.fspath(bot))
    if isinstance(bot, TextBot | agents.Bot):
        return bot.name
    return str(getattr(as_policy(bot), "__name__", type(bot).__name__))


class Entry:
    """Enters each bot once, however often it is asked to. `referee` keeps what has been loaded."""

    def __init__(self, referee: Referee) -> None:
        self._referee, self._rules = referee, referee.rules
        self._entered: dict[object, Entrant] = {}

    def enter_all(self, bots: Sequence[Any]) -> tuple[Entrant, ...]:
        """One that is named again is called `name (2)`, and gets a process of its own."""
        named: dict[str, Entrant] = {}
        for bot in bots:
            key = bot if isinstance(bot, str) else id(bot)
            entrant = self._entered[key] = self._entered.get(key) or self._enter(bot)
            stem = printable(entrant.name)
            names = itertools.chain([stem], (f"{stem} ({n})" for n in itertools.count(2)))
            name = next(name for name in names if name not in named)
            if any(other.token == entrant.token for other in named.values()):
                entrant = dataclasses.replace(entrant, token=uuid.uuid4().hex)
            named[name] = dataclasses.replace(entrant, name=name)
        return tuple(named.values())

    def _enter(self, bot: Any) -> Entrant:
        if isinstance(bot, TabularBot):
            return _enter_strategy(bot, self._rules)
        if isinstance(bot, agents.Bot):
            raise ValueError(
                f"give a tournament the name of a bot, not the loaded bot {short_repr(bot)}"
            )
        spec = label(bot)
        if not isinstance(bot, str | os.PathLike):
            return self._enter_object(bot, spec)
        if names_a_module(spec):
            return self._enter_module(spec)
        loaded = agents.load(spec, self._rules)
        if isinstance(loaded, TabularBot):
            return _enter_strategy(loaded, self._rules)
        if not isinstance(loaded, PolicyBot):
            return enter_compiled(loaded.name, self._rules)
        entrant = self._enter_object(loaded.policy, spec)
        return dataclasses.replace(entrant, name=spec, sha256=_digest([Path(spec).read_bytes()]))

    def _enter_module(self, spec: str) -> Entrant:
        """Its module is left out of this process, unless it is here already or has to be."""
        if spec.partition(":")[0] not in sys.modules:
            entrant = Entrant(spec, Kind.USER, spec)
            loaded = self._referee.try_out(entrant)
            if not loaded.is_text:
                return dataclasses.replace(
                    entrant,
                    name=loaded.policy.__name__ if loaded.policy else spec,
                    sha256=_digest(loaded.files[name] for name in sorted(loaded.files)),
                    files=loaded.files,
                    folder=loaded.folder,
                    policy=loaded.policy,
                )
        return self._enter_object(import_bot(spec), spec)

    def _enter_object(self, bot: Any, spec: str) -> Entrant:
        """It plays as it is here: as a copy in a process of its own if it can, or else itself."""
        agents.load(bot := as_policy(bot), self._rules)
        if isinstance(bot, TextBot):
            return Entrant(bot.name, Kind.TEXT, spec, text_bot_digest(bot), here=bot)
        packer = Packer(bot, type(self._rules).__module__.partition(".")[0])
        entrant = Entrant(spec, Kind.USER, spec, here=bot)
        with contextlib.suppress(Exception):  # pickling runs the user's code, which raises anything
            copy = Entrant(spec, Kind.USER, spec, pickled=packer.pack())
            loaded = self._referee.try_out(copy, isinstance(bot, Policy))
            if any(map(packer.is_own, loaded.imported)):  # anew, and so perhaps not as it is here
                self._referee.dismiss(copy)
            else:
                entrant = copy
        if entrant.here is not None:
            loaded = self._referee.try_out(entrant)
        code = getattr(bot, "function", bot)
        parts = code, type(code), *sorted(packer.modules, key=lambda module: module.__name__)
        return dataclasses.replace(
            entrant,
            name=loaded.policy.__name__ if loaded.policy else spec,
            sha256=_digest(source_of(part).encode() for part in parts),
            policy=loaded.policy,
        )


def enter_compiled(spec: str, rules: Rules) -> Entrant:
    weights = weights_path(spec, rules)
    if not weights.is_file():
        return Entrant(spec, Kind.BUILT_IN, spec)
    content = weights.read_bytes()
    if weights != Path(split_temperature(spec)[0]):  # it is shipped, so every worker has it
        return Entrant(spec, Kind.BUILT_IN, spec, _digest([content]))
    return Entrant(
        spec,
        Kind.WEIGHTS,
        spec,
        _network_digest(content),
        former_sha256=_digest([content]),
        files={WEIGHTS_FILE: content},
    )


def _enter_strategy(bot: TabularBot, rules: Rules) -> Entrant:
    if bot.rules != rules:
        raise ValueError(f"{bot.name} is a strategy for {bot.rules}, and cannot play {rules}")
    with tempfile.TemporaryDirectory() as folder:
        bot.save(path := Path(folder, WEIGHTS_FILE))
        files = {WEIGHTS_FILE: path.read_bytes()}
    return Entrant(
        bot.name, Kind.STRATEGY, bot.name, _network_digest(files[WEIGHTS_FILE]), files=files
    )


def names_a_module(spec: str) -> bool:
    file, _ = split_temperature(spec)  # whose path may have a colon, as most do on Windows
    is_file = file.lower().endswith((".safetensors", ".onnx")) or os.path.isfile(file)
    return ":" in file and not is_file


def _network_digest(content: bytes) -> str:
    """Of all that decides how it plays: the layers, their features and their actions.

    The bytes of a file also depend on the order of its metadata, and on how it was made.
    """
    header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
    about = {"actions": '"sensible"', **header["__metadata__"]}
    whole = hashlib.sha256((about["format_version"] + about["actions"]).encode())
    for name, layer in sorted(safetensors.numpy.load(content).items()):
        whole.update(f"{name}{layer.dtype}{layer.shape}".encode() + layer.tobytes())
    return whole.hexdigest()


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()
