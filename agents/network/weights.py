"""Weights files: safetensors, with how the network was made in their metadata."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

import cardtable
from agents.compiled_bot import CompiledBot
from agents.description import describe
from agents.network import policy
from agents.network.layers import weights_record
from cardtable.compiler import Array
from cardtable.core.files import PathLike, atomic_write
from cardtable.core.game import Rules

FORMAT = "cardtable-weights"
VERSION = 1  # the first; each game numbers its later features by itself
MOST_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Network:
    layers: Array  # one record of `weights_record`
    options: dict[str, Any]  # of the rules that it was trained on
    command: str
    seed: int
    steps: int
    format_version: int | None = None  # of the features that it reads; None is the newest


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
) -> CompiledBot:
    """Plays `layers`, which it does not copy. At a temperature of 0 it takes its best choice."""
    helpers = rules.game.engine, describe(rules.game).encoder(format_version)
    return CompiledBot(name, rules, seed, policy, helpers, (layers, float(temperature)))


def save(path: PathLike, rules: Rules, network: Network) -> None:
    tensors = {name: network.layers[name][0] for name in network.layers.dtype.names or ()}
    about = {name: getattr(network, name) for name in ("options", "command", "seed", "steps")}
    version = describe(rules.game).encoder(network.format_version).FORMAT_VERSION
    write_tensors(path, FORMAT, version, rules, tensors, about)


def read(path: PathLike, rules: Rules) -> Network:
    """A network that can play these rules, or a `ValueError` that says why it cannot."""
    network = _read(path, rules, any_version=False)
    _check_playable(path, rules, network)
    return network


def read_to_train(path: PathLike, rules: Rules) -> Network:
    """A network that can learn these rules: one of any version and options of their game."""
    return _read(path, rules, any_version=True)


def _read(path: PathLike, rules: Rules, any_version: bool) -> Network:
    versions = [encoder.FORMAT_VERSION for encoder in describe(rules.game).encoders]
    tensors, about = read_tensors(path, FORMAT, versions or VERSION, rules, any_version)
    version = about["format_version"]
    layers = blank_layers(rules, 1, version)
    for name in layers.dtype.names or ():
        layer = tensors.get(name)
        if layer is None or layer.shape != layers[name][0].shape or not np.isfinite(layer).all():
            raise ValueError(f"{path}: the layer {name!r} is missing, misshapen or not finite")
        layers[name][0] = layer
    try:
        return Network(
            layers, dict(about["options"]), about["command"], about["seed"], about["steps"], version
        )
    except (KeyError, TypeError, ValueError):
        raise ValueError(f"{path}: its metadata is damaged") from None


def _check_playable(path: PathLike, rules: Rules, network: Network) -> None:
    trained, wanted = network.options, rules.options()
    for name in describe(rules.game).encoder(network.format_version).LEARNT_OPTIONS:
        if trained.get(name) != wanted[name]:
            is_file = isinstance(trained.get(name), dict) or isinstance(wanted[name], dict)
            learnt = f"another {name}" if is_file else f"{name}={trained.get(name)!r}"
            raise ValueError(
                f"{Path(path).name} was trained with {learnt}, and cannot play these rules: "
                f"make one that can with cardtable train {rules.game.short_id} --rule {name}=..."
            )


def write_tensors(
    path: PathLike,
    kind: str,
    version: int,
    rules: Rules,
    tensors: dict[str, Array],
    about: dict[str, Any],
) -> None:
    """`about` holds JSON values, each of which becomes an entry of the metadata."""
    metadata = {
        "format": kind,
        "format_version": str(version),
        "game": rules.game.id,
        "cardtable": cardtable.__version__,
        **{name: json.dumps(value) for name, value in about.items()},
    }
    whole = {name: np.array(tensor, order="C") for name, tensor in tensors.items()}
    atomic_write(path, safetensors.numpy.save(whole, metadata))


def read_tensors(
    path: PathLike, kind: str, version: int | Sequence[int], rules: Rules, any_version: bool = False
) -> tuple[dict[str, Array], dict[str, Any]]:
    """The tensors, and the JSON values of the metadata. `version` is each that may be read."""
    if not Path(path).is_file():
        raise ValueError(f"{path}: there is no such file")
    if Path(path).stat().st_size > MOST_BYTES:
        raise ValueError(f"{path}: is over {MOST_BYTES >> 20} MiB, too large for a {kind} file")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = dict(file.metadata() or {})
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, TypeError, AttributeError) as error:
        raise ValueError(f"{path}: is cut short, or is not a safetensors file ({error})") from None
    if metadata.pop("format", None) != kind:
        raise ValueError(f"{path}: is not a {kind} file")
    game = metadata.pop("game", "")
    if game != rules.game.id and not (any_version and game.rpartition("-v")[0] == rules.game.name):
        raise ValueError(f"{path}: is for {game!s:.80}, not for {rules.game.id}")
    known = [str(version)] if isinstance(version, int) else list(map(str, version))
    if (found := metadata.get("format_version")) not in known:
        raise ValueError(
            f"{path}: has format version {found!s:.20}; this cardtable reads {', '.join(known)}"
        )
    metadata.pop("cardtable", None)
    try:
        return tensors, {name: json.loads(value) for name, value in metadata.items()}
    except (ValueError, RecursionError):
        raise ValueError(f"{path}: its metadata is damaged") from None
