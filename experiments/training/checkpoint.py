"""A run's state in one safetensors file: the network, the optimiser and the curve so far."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from agents.network.weights import metadata_of, read_tensors, write_tensors
from cardtable.compiler import Array
from cardtable.core.options import IntRange
from experiments.training import resume
from experiments.training.curve import Point
from experiments.training.imitation import Demonstrations
from experiments.training.network import SetPolicy
from experiments.training.settings import CHECKPOINT, Training

FORMAT, VERSION = "cardtable-checkpoint", 1


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """A run between two pieces of work. It never changes, so it may be saved at any moment."""

    tensors: dict[str, Array]  # from `tensors_of`
    steps: int = 0
    curve: tuple[Point, ...] = ()
    imitation: Demonstrations | None = None  # while it imitates
    digests: dict[str, Any] = field(default_factory=dict)  # from `resume.fingerprints`


def path_of(settings: Training) -> Path:
    return settings.out / CHECKPOINT


def tensors_of(policy: SetPolicy) -> dict[str, Array]:
    """A copy of the parameters, and of the optimiser's state for each."""
    tensors = {}
    for name, parameter in policy.network.named_parameters():
        tensors[name] = parameter
        for moment, value in policy.optimizer.state.get(parameter, {}).items():
            tensors[f"{name}/{moment}"] = value
    return {name: tensor.detach().cpu().numpy().copy() for name, tensor in tensors.items()}


def write(settings: Training, checkpoint: Checkpoint) -> None:
    tensors = dict(checkpoint.tensors)
    about = {"run": settings.identity(), "steps": checkpoint.steps, "curve": checkpoint.curve}
    about |= checkpoint.digests
    if done := checkpoint.imitation:
        tensors |= {"choices": done.choices, "checksums": done.checksums}
        about["imitation_updates"] = done.updates
    write_tensors(path_of(settings), FORMAT, VERSION, settings.rules, tensors, about)


def read(settings: Training) -> tuple[Training, Checkpoint | None]:
    """The settings with every version spelled out, and the folder's checkpoint if it has one."""
    path = path_of(settings)
    if not path.exists():
        return resume.for_new_run(settings), None
    tensors, about = read_tensors(path, FORMAT, VERSION, settings.rules)
    with _damage_in(path):
        settings = resume.for_stored_run(settings, about["run"])
    with _damage_in(path, ValueError):
        curve = tuple(Point.parse(*point) for point in about["curve"])
        imitation = _pop_demonstrations(tensors, about, settings.games)
        steps = IntRange(0)("steps", about["steps"])
        digests = {key: value for key, value in about.items() if key.endswith("_digest")}
        return settings, Checkpoint(tensors, steps, curve, imitation, digests)


def stored_run(settings: Training) -> dict[str, Any]:
    """The `identity` of the run in its folder, if there is one."""
    with _damage_in(path := path_of(settings), ValueError):
        return dict(json.loads(metadata_of(path).get("run", "{}")))


def load_into(policy: SetPolicy, settings: Training, checkpoint: Checkpoint) -> None:
    with _damage_in(path_of(settings), RuntimeError):
        tensors = {
            name: torch.tensor(array, dtype=torch.float32, device=policy.device)
            for name, array in checkpoint.tensors.items()
        }
        policy.network.load_state_dict({n: tensor for n, tensor in tensors.items() if "/" not in n})
        parameters = dict(policy.network.named_parameters())
        for key, tensor in tensors.items():
            name, _, moment = key.partition("/")
            if moment:  # the fused optimiser checks no shapes
                shape = () if moment == "step" else parameters[name].shape
                policy.optimizer.state[parameters[name]][moment] = tensor.reshape(shape)


def _pop_demonstrations(
    tensors: dict[str, Array], about: dict[str, Any], games: int
) -> Demonstrations | None:
    if "imitation_updates" not in about:
        return None
    checksums = tensors.pop("checksums").astype(np.uint32).ravel()
    choices = tensors.pop("choices").astype(np.int8).reshape(len(checksums), games)
    return Demonstrations(choices, checksums, IntRange(0)("updates", about["imitation_updates"]))


@contextlib.contextmanager
def _damage_in(path: Path, *errors: type[Exception]) -> Iterator[None]:
    errors = (KeyError, TypeError, AttributeError, *errors)
    try:
        yield
    except errors as error:
        raise ValueError(f"{path}: is damaged ({type(error).__name__}: {error!s:.100})") from error
