"""Weights files: safetensors, with how the network was made in their metadata."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

import cardtable
from agents.compiled_bot import CompiledBot
from agents.kits import part
from agents.network import brain
from agents.network.layers import weights_record
from cardtable.files import PathLike, write_whole
from cardtable.jit import Array
from cardtable.options import Rules

FORMAT, VERSION = "cardtable-weights", 1
MOST_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Network:
    layers: Array  # one record of `weights_record`
    options: dict[str, Any]  # of the rules that it was trained on
    command: str
    seed: int
    steps: int


def blank_layers(rules: Rules, count: int = 1) -> Array:
    return np.zeros(count, weights_record(part(rules, "features").PACKET))


def network_bot(
    name: str, rules: Rules, seed: int | None, layers: Array, temperature: float = 0.0
) -> CompiledBot:
    """Plays `layers`, which it does not copy. At a temperature of 0 it takes its best choice."""
    aides = rules.game.engine, part(rules, "features")
    return CompiledBot(name, rules, seed, brain, aides, (layers, float(temperature)))


def save(path: PathLike, rules: Rules, network: Network) -> None:
    tensors = {name: network.layers[name][0] for name in network.layers.dtype.names or ()}
    about = {name: getattr(network, name) for name in ("options", "command", "seed", "steps")}
    write_tensors(path, FORMAT, VERSION, rules, tensors, about)


def read(path: PathLike, rules: Rules) -> Network:
    """A network that can play these rules, or a `ValueError` that says why it cannot."""
    tensors, about = read_tensors(path, FORMAT, VERSION, rules)
    layers = blank_layers(rules)
    for name in layers.dtype.names or ():
        layer = tensors.get(name)
        if layer is None or layer.shape != layers[name][0].shape or not np.isfinite(layer).all():
            raise ValueError(f"{path}: the layer {name!r} is missing, misshapen or not finite")
        layers[name][0] = layer
    try:
        network = Network(layers, dict(about["options"]), *map(about.__getitem__, _PROVENANCE))
    except (KeyError, TypeError, ValueError):
        raise ValueError(f"{path}: its metadata is damaged") from None
    _check_playable(path, rules, network.options)
    return network


_PROVENANCE = ("command", "seed", "steps")


def _check_playable(path: PathLike, rules: Rules, trained: dict[str, Any]) -> None:
    wanted = rules.options()
    for name in part(rules, "features").LEARNT_OPTIONS:
        if trained.get(name) != wanted[name]:
            is_file = isinstance(trained.get(name), dict) or isinstance(wanted[name], dict)
            learnt = f"another {name}" if is_file else f"{name}={trained.get(name)!r}"
            raise ValueError(
                f"{Path(path).name} was trained with {learnt}, and cannot play these rules: "
                f"make one that can with cardtable train {rules.game.name} --rule {name}=..."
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
    write_whole(path, safetensors.numpy.save(whole, metadata))


def read_tensors(
    path: PathLike, kind: str, version: int, rules: Rules
) -> tuple[dict[str, Array], dict[str, Any]]:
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
    if (found := metadata.pop("format_version", None)) != str(version):
        raise ValueError(f"{path}: has format version {found}; this cardtable reads {version}")
    if (game := metadata.pop("game", None)) != rules.game.id:
        raise ValueError(f"{path}: is for {game}, not for {rules.game.id}")
    metadata.pop("cardtable", None)
    try:
        return tensors, {name: json.loads(value) for name, value in metadata.items()}
    except (ValueError, RecursionError):
        raise ValueError(f"{path}: its metadata is damaged") from None
