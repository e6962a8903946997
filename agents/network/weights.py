"""Weights files: safetensors, with how the network was made in their metadata."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

import cardtable
from agents.description import Encoder, describe
from agents.network import inference
from agents.network.bot import NetworkBot
from agents.network.layers import weights_record
from cardtable.compiler import Array
from cardtable.core.files import PathLike, atomic_write
from cardtable.core.game import Rules
from cardtable.core.options import OneOf
from cardtable.core.text import short_repr

FORMAT = "cardtable-weights"
VERSION = 1  # the first; each game numbers its later features by itself
MOST_BYTES = 16 * 2**20
ACTIONS = OneOf("sensible", "legal")

_ABOUT = {
    "options": dict,
    "command": str,
    "seed": int,
    "steps": int,
    "actions": str,
    "practised": dict,
}


@dataclass(frozen=True)
class Network:
    layers: Array  # one record of `weights_record`
    options: dict[str, Any]  # of the rules that it was trained on
    command: str
    seed: int
    steps: int
    format_version: int | None = None  # of the features that it reads; None goes by the layers
    actions: str = "sensible"  # those that it chooses among
    practised: dict[str, list[Any]] = field(default_factory=dict)  # see `practice`

    def bot(
        self, name: str, rules: Rules, seed: int | None, temperature: float = 0.0
    ) -> NetworkBot:
        return network_bot(
            name, rules, seed, self.layers, temperature, self.format_version, self.actions
        )


def practice(tables: Iterable[Rules]) -> dict[str, list[Any]]:
    """The values that each option has at these tables."""
    values: dict[str, list[Any]] = {}
    for rules in tables:
        for name, value in rules.options().items():
            if value not in values.setdefault(name, []):
                values[name].append(value)
    return values


def blank_layers(rules: Rules, count: int = 1, format_version: int | None = None) -> Array:
    encoder = describe(rules.game).encoder(format_version)
    return np.zeros(count, weights_record(encoder.FEATURES))


def network_bot(
    name: str,
    rules: Rules,
    seed: int | None,
    layers: Array,
    temperature: float = 0.0,
    format_version: int | None = None,
    actions: str = "sensible",
) -> NetworkBot:
    """Plays `layers`, which it does not copy. At a temperature of 0 it takes its best choice."""
    helpers = rules.game.engine, _encoder(rules, layers, format_version)
    pruned = ACTIONS("actions", actions) == "sensible"
    return NetworkBot(name, rules, seed, inference, helpers, (layers, float(temperature), pruned))


def _encoder(rules: Rules, layers: Array, format_version: int | None) -> Encoder:
    """That of this format, or else the newest whose features the layers fit."""
    description = describe(rules.game)
    named = description.encoder(format_version)
    for encoder in [named] if format_version else reversed(description.encoders):
        if weights_record(encoder.FEATURES) == layers.dtype:
            return encoder
    raise ValueError(f"these layers do not fit the features of {rules.game.id}")


def save(path: PathLike, rules: Rules, network: Network) -> None:
    tensors = {name: network.layers[name][0] for name in network.layers.dtype.names or ()}
    about = {name: getattr(network, name) for name in _ABOUT}
    version = _encoder(rules, network.layers, network.format_version).FORMAT_VERSION
    write_tensors(path, FORMAT, version, rules, tensors, about)


def read(path: PathLike, rules: Rules) -> Network:
    """A network that can play these rules, or a `ValueError` that says why it cannot."""
    network = _read(path, rules, any_version=False)
    check_playable(path, rules, network)
    return network


def read_to_train(path: PathLike, rules: Rules) -> Network:
    """A network that can learn these rules: one of any version and options of their game."""
    return _read(path, rules, any_version=True)


def _read(path: PathLike, rules: Rules, any_version: bool) -> Network:
    versions = [encoder.FORMAT_VERSION for encoder in describe(rules.game).encoders]
    tensors, about = read_tensors(path, FORMAT, versions or VERSION, rules, any_version)
    layers = blank_layers(rules, 1, about["format_version"])
    for name in layers.dtype.names or ():
        layer = tensors.get(name)
        if layer is None or layer.shape != layers[name][0].shape or layer.dtype.kind == "c":
            raise ValueError(f"{path}: the layer {name!r} is missing or misshapen")
        if abs(layer).max() > float(np.finfo(np.float32).max):
            raise ValueError(f"{path}: the layer {name!r} does not fit in float32")
        layers[name][0] = layer
    about = {"actions": "sensible", "practised": {}} | about  # the first release wrote neither
    for name, kind in _ABOUT.items():
        if not isinstance(about.get(name), kind):
            raise ValueError(
                f"{path}: its metadata is damaged: {name} is {short_repr(about.get(name))}"
            )
    if not all(isinstance(values, list) and values for values in about["practised"].values()):
        raise ValueError(f"{path}: its metadata is damaged: practised must hold lists of values")
    ACTIONS(f"{path}: its actions", about["actions"])
    fields = {name: about[name] for name in (*_ABOUT, "format_version")}
    return Network(layers, **fields)


def check_playable(path: PathLike, rules: Rules, network: Network) -> None:
    # A file lacks the options that came after it.
    trained, wanted = type(rules)().options() | network.options, rules.options()
    for name in describe(rules.game).encoder(network.format_version).LEARNT_OPTIONS:
        values = network.practised.get(name, [trained[name]])
        if wanted[name] not in values:
            is_file = any(isinstance(value, dict) for value in (*values, wanted[name]))
            spelled = " or ".join(map(short_repr, values[:8]))
            learnt = f"another {name}" if is_file else f"{name}={spelled}"
            raise ValueError(
                f"{Path(path).name} was trained with {learnt}, and cannot play these rules: "
                f"make one that can with cardtable train {rules.game.id} --rule {name}=..."
            )


def write_tensors(
    path: PathLike,
    kind: str,
    version: int,
    rules: Rules,
    tensors: dict[str, Array],
    about: dict[str, Any],
) -> None:
    """`about` holds JSON values, each of which becomes an entry of the metadata.

    The same arguments give the same bytes. A number that is not finite is refused.
    """
    whole = {name: np.array(tensor, order="C") for name, tensor in tensors.items()}
    try:
        _check_finite(whole)
        entries = {name: json.dumps(value, allow_nan=False) for name, value in about.items()}
    except ValueError as error:
        raise ValueError(f"{path}: was not written: {error}") from None
    metadata = {
        "format": kind,
        "format_version": str(version),
        "game": rules.game.id,
        "cardtable": cardtable.__version__,
        **entries,
    }
    atomic_write(path, _with_sorted_header(safetensors.numpy.save(whole, metadata)))


def _with_sorted_header(content: bytes) -> bytes:
    """safetensors writes the metadata in a new order each time."""
    end = 8 + int.from_bytes(content[:8], "little")
    header = json.dumps(json.loads(content[8:end]), sort_keys=True, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 8)
    return len(header).to_bytes(8, "little") + header + content[end:]


def read_tensors(
    path: PathLike, kind: str, version: int | Sequence[int], rules: Rules, any_version: bool = False
) -> tuple[dict[str, Array], dict[str, Any]]:
    """The tensors, all finite, and the JSON values of the metadata.

    `version` is each format version that may be read; `any_version` admits any of the game's.
    """
    try:
        tensors, metadata = _open(Path(path), kind)
        if metadata.pop("format", None) != kind:
            raise ValueError(f"is not a {kind} file")
        game = metadata.pop("game", "no game")
        is_same_game = game.rpartition("-v")[0] == rules.game.name
        if game != rules.game.id and not (any_version and is_same_game):
            raise ValueError(f"is for {game:.80}, not for {rules.game.id}")
        known = [str(version)] if isinstance(version, int) else list(map(str, version))
        if (found := metadata.get("format_version")) not in known:
            raise ValueError(
                f"has format version {found!s:.20}; this cardtable reads {', '.join(known)}"
            )
        _check_finite(tensors)
        metadata.pop("cardtable", None)
        return tensors, {name: _parse(name, value) for name, value in metadata.items()}
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _open(path: Path, kind: str) -> tuple[dict[str, Array], dict[str, str]]:
    if not path.is_file():
        raise ValueError("is a folder, not a file" if path.is_dir() else "there is no such file")
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"is over {MOST_BYTES >> 20} MiB, too large for a {kind} file")
    path.open("rb").close()  # safetensors would report a file that may not be read as missing
    try:
        with safetensors.safe_open(path, "numpy") as file:
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            return tensors, dict(file.metadata() or {})
    except (safetensors.SafetensorError, TypeError, AttributeError) as error:
        raise ValueError(f"is cut short, or is not a safetensors file ({error!s:.200})") from None


def _parse(name: str, entry: str) -> Any:
    try:
        return json.loads(entry)
    except (ValueError, RecursionError):
        raise ValueError(f"its metadata is damaged: {short_repr(name)} is not JSON") from None


def _check_finite(tensors: dict[str, Array]) -> None:
    for name, tensor in tensors.items():
        if not np.isfinite(tensor).all():
            raise ValueError(f"the tensor {short_repr(name)} is not finite")
