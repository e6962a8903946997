"""A run's state in one safetensors file: the network, the optimiser and the curve so far."""

from pathlib import Path
from typing import Any

import torch

from agents.network.weights import read_tensors, write_tensors
from experiments.training.curve import Point
from experiments.training.policy import SetPolicy
from experiments.training.settings import Training

FORMAT, VERSION = "cardtable-checkpoint", 1


def path_of(settings: Training) -> Path:
    return settings.out / "checkpoint.safetensors"


def save(settings: Training, policy: SetPolicy, steps: int, curve: list[Point]) -> None:
    tensors = {}
    for name, parameter in policy.network.named_parameters():
        tensors[name] = parameter
        for moment, value in policy.optimizer.state.get(parameter, {}).items():
            tensors[f"{name}/{moment}"] = value
    arrays = {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}
    about = {"run": settings.identity(), "steps": steps, "curve": curve}
    write_tensors(path_of(settings), FORMAT, VERSION, settings.rules, arrays, about)


def restore(settings: Training, policy: SetPolicy) -> tuple[int, list[Point]]:
    """Loads the checkpoint into `policy`, and returns its steps and its curve."""
    path = path_of(settings)
    arrays, about = read_tensors(path, FORMAT, VERSION, settings.rules)
    try:
        _check_same_run(settings, about["run"])
        tensors = {
            name: torch.tensor(array, device=policy.device) for name, array in arrays.items()
        }
        policy.network.load_state_dict({n: tensor for n, tensor in tensors.items() if "/" not in n})
        parameters = dict(policy.network.named_parameters())
        for key, tensor in tensors.items():
            name, _, moment = key.partition("/")
            if moment:
                policy.optimizer.state[parameters[name]][moment] = tensor
        return int(about["steps"]), [Point(*point) for point in about["curve"]]
    except (KeyError, TypeError, RuntimeError, AttributeError):
        raise ValueError(f"{path}: is damaged") from None


def _check_same_run(settings: Training, stored: dict[str, Any]) -> None:
    for name, value in settings.identity().items():
        if stored.get(name) != value:
            raise ValueError(
                f"{settings.out} holds another run, with {name}={stored.get(name)!r:.80}: "
                "give the same settings to go on with it, or another folder"
            )
