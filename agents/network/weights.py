"""Weights files: safetensors, with how the network was made in their metadata."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

import cardtable
from agents.description import describe
from agents.network import fit
from agents.network.bot import NetworkBot, encoder_of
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
}
_VALUES = "practised"  # the key of `Network.option_values`


@dataclass(frozen=True)
class Network:
    layers: Array  # one record of `weights_record`
    options: dict[str, Any]  # of the rules that it was trained on
    command: str
    seed: int
    steps: int
    format_version: int | None = None  # of the features that it reads; None goes by the layers
    actions: str = "sensible"  # those that it chooses among
    option_values: dict[str, list[Any]] = field(default_factory=dict)  # at the tables of its run
    game: str = ""  # as its file has it

    def bot(
        self, name: str, rules: Rules, seed: int | None, temperature: float = 0.0
    ) -> NetworkBot:
        return NetworkBot(
            name, rules, seed, self.layers, temperature, self.format_version, self.actions
        )

    def misfit(self, rules: Rules) -> str | None:
        values = {name: [value] for name, value in self.options.items()} | self.option_values
        return fit.misfit(self.game, values, rules)


def blank_layers(rules: Rules, count: int = 1, format_version: int | None = None) -> Array:
    encoder = describe(rules.game).encoder(format_version)
    return np.zeros(count, weights_record(encoder.FEATURES))


def save(path: PathLike, rules: Rules, network: Network) -> None:
    tensors = {name: network.layers[name][0] for name in network.layers.dtype.names or ()}
    about = {name: getattr(network, name) for name in _ABOUT} | {_VALUES: network.option_values}
    version = encoder_of(rules, network.layers, network.format_version).FORMAT_VERSION
    write_tensors(path, FORMAT, version, rules, tensors, about)


def read(path: PathLike, rules: Rules) -> Network:
    """A network that can play these rules, or a `ValueError` that says why it cannot."""
    network = read_to_train(path, rules)
    if cause := network.misfit(rules):
        raise ValueError(
            f"{Path(path).name} {cause}: give the rules that it learnt, or teach it these by "
            "cardtable train --start-from"
        )
    return network


def read_to_train(path: PathLike, rules: Rules) -> Network:
    """A network that can learn these rules: one of any version and options of their game."""
    versions = [encoder.FORMAT_VERSION for encoder in describe(rules.game).encoders]
    tensors, about = read_tensors(path, FORMAT, versions or VERSION, rules, any_version=True)
    layers = blank_layers(rules, 1, about["format_version"])
    for name in layers.dtype.names or ():
        layer = tensors.get(name)
        if layer is None or layer.shape != layers[name][0].shape or layer.dtype.kind == "c":
            raise ValueError(f"{path}: the layer {name!r} is missing or misshapen")
        if abs(layer).max() > float(np.finfo(np.float32).max):
            raise ValueError(f"{path}: the layer {name!r} does not fit in float32")
        layers[name][0] = layer
    about = {"actions": "sensible", _VALUES: {}} | about  # the first release wrote neither
    for name, kind in (_ABOUT | {_VALUES: dict}).items():
        if not isinstance(about.get(name), kind):
            raise ValueError(
                f"{path}: its metadata is damaged: {name} is {short_repr(about.get(name))}"
            )
    if not all(isinstance(values, list) and values for values in about[_VALUES].values()):
        raise ValueError(f"{path}: its metadata is damaged: {_VALUES} must hold lists of values")
    ACTIONS(f"{path}: its actions", about["actions"])
    fields = {name: about[name] for name in (*_ABOUT, "format_version", "game")}
    return Network(layers, option_values=about[_VALUES], **fields)


def for_table(tensors: dict[str, Array], layers: np.dtype[Any], rules: Rules) -> Array:
    """The file of a value network holds weights for two players, and for more."""
    weights = np.zeros(1, layers)
    for name, both in tensors.items():
        weights[name][0] = both[int(rules.num_players > 2)]
    return weights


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
    path: PathLike,
    kind: str,
    version: int | Sequence[int],
    rules: Rules,
    any_version: bool = False,
    most_bytes: int = MOST_BYTES,
) -> tuple[dict[str, Array], dict[str, Any]]:
    """The tensors, all finite, and the JSON values of the metadata.

    `version` is each format version that may be read; `any_version` admits any of the game's.
    """
    try:
        tensors, metadata = _open(Path(path), kind, most_bytes)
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
        about = {name: _parse(name, value) for name, value in metadata.items()}
        return tensors, about | {"game": game}
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def metadata_of(path: PathLike) -> dict[str, str]:
    """Such as `format` and `game`. A file that cannot be read has none; its reader will say why."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return dict(file.metadata() or {})
    except (safetensors.SafetensorError, OSError):
        return {}


def _open(path: Path, kind: str, most_bytes: int) -> tuple[dict[str, Array], dict[str, str]]:
    if not path.is_file():
        raise ValueError("is a folder, not a file" if path.is_dir() else "there is no such file")
    if path.stat().st_size > most_bytes:
        raise ValueError(f"is over {most_bytes >> 20} MiB, too large for a {kind} file")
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
