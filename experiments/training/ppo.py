"""sb3-contrib's MaskablePPO, set up for a run."""

import contextlib
import itertools
import math
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from stable_baselines3.common.logger import Logger, TensorBoardOutputFormat

from cardtable.core.rng import fold_in
from cardtable.core.text import shown
from experiments.training.env import TrainingEnv
from experiments.training.policy import SetPolicy
from experiments.training.settings import Training


class EvenMinibatches(MaskableRolloutBuffer):
    """Cuts a rollout into equal minibatches of about the size asked for, and drops the odd few.

    A short last one would take a whole step on noise, and one of a single decision has no spread
    by which to normalise its advantage.
    """

    def get(self, batch_size: int | None = None) -> Any:
        size = self.buffer_size * self.n_envs
        count = max(1, min(round(size / (batch_size or size)), size // 2))
        return itertools.islice(super().get(size // count), count)


def make_model(
    settings: Training, env: TrainingEnv, learning_rate: Callable[[], float]
) -> MaskablePPO:
    _check_device(settings.device)
    with warnings.catch_warnings(action="ignore"):  # of a last minibatch that would be short
        return MaskablePPO(
            SetPolicy,
            env,
            learning_rate=lambda _: learning_rate(),
            n_steps=settings.rollout,
            batch_size=settings.minibatch,
            n_epochs=settings.epochs,
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            rollout_buffer_class=EvenMinibatches,
            policy_kwargs={"features": env.features},
            seed=int(fold_in(settings.seed, 0)) % 2**32,
            device=settings.device,
        )


def _check_device(device: str) -> None:
    """Some devices, such as `meta`, make tensors but hold no numbers."""
    try:
        with warnings.catch_warnings(action="ignore"):
            torch.ones(2, device=device).sum().item()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).partition("\n")[0].partition(". ")[0]
        raise ValueError(f"device {shown(device)} cannot be used: {cause:.200}") from error


class _FiniteScalars(TensorBoardOutputFormat):
    """The explained variance, for one, is NaN until a game has paid a reward."""

    def write(
        self, key_values: dict[str, Any], key_excluded: dict[str, Any], step: int = 0
    ) -> None:
        finite = {name: value for name, value in key_values.items() if math.isfinite(value)}
        super().write(finite, {name: key_excluded[name] for name in finite}, step)


@contextlib.contextmanager
def logging(model: MaskablePPO, folder: Path) -> Iterator[None]:
    model.set_logger(Logger(str(folder), [_FiniteScalars(str(folder))]))
    try:
        yield
    finally:
        model.logger.close()


@contextlib.contextmanager
def torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
