"""Entering bots in a tournament: each is loaded once, so that a mistake is found at the start."""

import dataclasses
import hashlib
import inspect
import io
import itertools
import json
import os
import pkgutil
import sys
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cloudpickle
import safetensors.numpy

import agents
from agents.policy import Policy, PolicyBot
from agents.registry import split_temperature, weights_path
from cardtable.core.game import Rules
from cardtable.core.text import printable, short_repr
from experiments.tournament.chunk import ForfeitError
from experiments.tournament.hosting.bot_host import without_function
from experiments.tournament.hosting.bot_process import BotProcess
from experiments.tournament.hosting.fingerprint import Fingerprint
from experiments.tournament.hosting.seeding import GLOBAL_GENERATORS
from experiments.tournament.plan import Entrant, Kind, digest

_WEIGHTS = ".safetensors"


def enter_all(bots: Sequence[Any], rules: Rules) -> tuple[Entrant, ...]:
    """Checks that each bot loads. One that is named again is called `name (2)`."""
    entered: dict[object, Entrant] = {}
    named: dict[str, Entrant] = {}
    for bot in bots:
        key = bot if isinstance(bot, str) else id(bot)
        entrant = entered[key] = entered.get(key) or enter(bot, rules)
        stem = printable(entrant.name)
        names = itertools.chain([stem], (f"{stem} ({n})" for n in itertools.count(2)))
        name = next(name for name in names if name not in named)
        named[name] = dataclasses.replace(entrant, name=name)
    return tuple(named.values())


def enter(bot: Any, rules: Rules) -> Entrant:
    if not isinstance(bot, str | os.PathLike):
        return _enter_object(bot, rules)
    spec = os.fspath(bot)
    if names_a_module(spec):
        return _try_out(Entrant(spec, Kind.USER, spec, given=spec), rules)
    loaded = agents.load(spec, rules)
    name = loaded.name
    if isinstance(loaded, PolicyBot):
        return _enter_onnx(name, loaded.policy)
    weights = weights_path(name, rules)
    if not weights.is_file():
        return Entrant(name, Kind.BUILT_IN, name, given=spec)
    files = {f"weights{_WEIGHTS}": (content := weights.read_bytes())}
    if weights != Path(
        split_temperature(name)[0]
    ):  # a shipped file never changes, and every worker has it
        return Entrant(name, Kind.BUILT_IN, name, digest(files), given=spec)
    sha256 = _network_digest(content)
    return Entrant(name, Kind.WEIGHTS, name, sha256, files, given=spec, former_sha256=digest(files))


def names_a_module(spec: str) -> bool:
    file, _ = split_temperature(spec)  # whose path may have a colon, as most do on Windows
    return (
        ":" in file and not file.lower().endswith((_WEIGHTS, ".onnx")) and not os.path.isfile(file)
    )


def load_compiled(entrant: Entrant, rules: Rules) -> agents.Bot:
    """A network is made from the weights that it entered with, whatever its file holds now."""
    if entrant.kind is Kind.BUILT_IN:
        return agents.load(entrant.spec, rules)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        (weights,) = entrant.unpack(Path(folder))
        _, temperature = split_temperature(entrant.spec)
        return agents.load(f"{weights}@{temperature}" if temperature else weights, rules)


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


def _enter_onnx(name: str, policy: Policy) -> Entrant:
    network: Any = policy.function
    sha256, settings = digest({name: network.content}), without_function(policy)
    return Entrant(name, Kind.USER, name, sha256, pickled=_dumps(policy), policy=settings)


def _try_out(entrant: Entrant, rules: Rules) -> Entrant:
    """Loads a user's bot as a worker will, and notes what it then is."""
    with BotProcess(entrant, rules) as process:
        loaded = process.start()
        try:
            held = process.fingerprint()
        except ForfeitError as crash:
            raise ValueError(
                f"bot {entrant.name!r} could not be loaded: {crash.traceback}"
            ) from None
    if loaded.policy:
        agents.load(loaded.policy, rules)  # which refuses settings that this game lacks
    return dataclasses.replace(
        entrant,
        name=(loaded.policy and loaded.policy.name) or entrant.name,
        policy=loaded.policy,
        sha256=digest(loaded.files),
        files=loaded.files,
        folder=loaded.folder,
        fingerprint=held.digest,
        data=loaded.data,
        opaque=held.opaque,
        plain=not (entrant.pickled or loaded.data or held.has_data or held.opaque),
    )


def _enter_object(bot: Any, rules: Rules) -> Entrant:
    """A class, function, instance or policy, perhaps from a notebook that no worker can import."""
    if isinstance(bot, agents.Bot):
        raise ValueError(
            f"give a tournament the name of a bot, not the loaded bot {short_repr(bot)}"
        )
    agents.load(bot, rules)
    name = getattr(bot, "__name__", type(bot).__name__)
    try:
        pickled = _dumps(bot)
    except Exception as error:
        raise ValueError(f"bot {name!r} cannot be sent to a worker: {error!s:.500}") from error
    entrant = _try_out(Entrant(name, Kind.USER, name, pickled=pickled), rules)
    source = entrant.files or {name: _source(bot) or name.encode()}
    former = entrant.files or {name: _source(bot) or pickled}
    here = Fingerprint(bot)
    if here.modules and here.digest != entrant.fingerprint:
        entrant = _with_its_modules(bot, entrant, here.modules, rules)
    return dataclasses.replace(entrant, sha256=digest(source), former_sha256=digest(former))


def _with_its_modules(bot: Any, entrant: Entrant, modules: set[str], rules: Rules) -> Entrant:
    """Importing them again would lose what has been done to them here, such as training."""
    added = [sys.modules[name] for name in modules - cloudpickle.list_registry_pickle_by_value()]
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        return _try_out(Entrant(entrant.name, Kind.USER, entrant.spec, pickled=_dumps(bot)), rules)
    except Exception as error:
        warnings.warn(
            f"bot {entrant.name!r} will play as {', '.join(sorted(modules))} makes it on import: "
            f"its globals differ in this process, and cannot be sent to a worker ({error!s:.200})",
            stacklevel=2,
        )
        return entrant
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if id(value) in GLOBAL_GENERATORS:  # a copy would not be seeded for each game
            return pkgutil.resolve_name, (GLOBAL_GENERATORS[id(value)],)
        return super().reducer_override(value)


def _dumps(bot: Any) -> bytes:
    _Pickler(file := io.BytesIO()).dump(bot)
    return file.getvalue()


def _source(bot: Any) -> bytes | None:
    try:
        return inspect.getsource(bot).encode()
    except (OSError, TypeError):
        return None
