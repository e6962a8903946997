"""sb3-contrib's MaskablePPO, set up for a run."""

import contextlib
import math
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from stable_baselines3.common.logger import Logger, TensorBoardOutputFormat
from stable_baselines3.common.utils import explained_variance
from torch import Tensor, nn

from cardtable.compiler import Array
from cardtable.core.rng import fold_in
from cardtable.core.text import short_repr
from experiments.training.env import TrainingEnv
from experiments.training.network import SetPolicy, entropy_of, of_choices
from experiments.training.settings import Training
from experiments.training.vine import Vine, branch_loss

CLIP = 0.2


class Minibatch(NamedTuple):
    features: Tensor
    choices: Tensor
    log_chances: Tensor  # under the policy that chose
    advantages: Tensor
    returns: Tensor
    tried: Tensor | None = None  # these two are from `Vine.harvest`
    tried_returns: Tensor | None = None


class Rollouts(MaskableRolloutBuffer):
    """Keeps the features, which are large and hold the masks, on the device that learns."""

    def __init__(self, steps: int, space: spaces.Box, *args: Any, **kwargs: Any) -> None:
        super().__init__(steps, spaces.Box(0, 0, (0,)), *args, **kwargs)
        shape = steps, self.n_envs, *space.shape
        self.features = torch.empty(shape, dtype=torch.int8, device=self.device)

    def add(self, features: Array, *args: Any, action_masks: Any = None) -> None:  # type: ignore[override]
        self.features[self.pos] = torch.from_numpy(features)
        super().add(features[:, :0], *args)

    def minibatches(self, size: int, branches: Sequence[Array] = ()) -> Iterator[Minibatch]:
        """Equal parts of about `size` decisions.

        The odd few are dropped. A short last part would take a whole step on noise, and one of a
        single decision has no spread by which to normalise its advantage.
        """
        count = self.advantages.size
        parts = max(1, min(round(count / size), count // 2))
        rows = np.random.permutation(count)[: count - count % parts]
        numbers = self.actions.astype(np.int64), self.log_probs, self.advantages, self.returns
        columns = [self.features.flatten(0, 1), *(self.to_torch(n.ravel()) for n in numbers)]
        columns += map(self.to_torch, branches)
        for part in self.to_torch(rows).view(parts, -1):
            yield Minibatch(*(column.index_select(0, part) for column in columns))


class VinePPO(MaskablePPO):
    """MaskablePPO's loss, and with a `vine` one more term, for the actions that it tried."""

    policy: SetPolicy
    rollout_buffer: Rollouts
    batch_size: int
    vine: Vine | None = None

    def grow(self, vine: Vine) -> None:
        self.vine, self.policy.on_choosing = vine, vine.branch

    def train(self) -> None:
        self._update_learning_rate(self.policy.optimizer)
        buffer, branches = self.rollout_buffer, self.vine.harvest() if self.vine else ()
        epochs = (buffer.minibatches(self.batch_size, branches) for _ in range(self.n_epochs))
        steps = [self._step(batch) for epoch in epochs for batch in epoch]
        for name in steps[0]:
            self.logger.record(f"train/{name}", torch.stack([s[name] for s in steps]).mean().item())
        explained = explained_variance(buffer.values.ravel(), buffer.returns.ravel())
        self.logger.record("train/explained_variance", explained)

    def _step(self, batch: Minibatch) -> dict[str, Tensor]:
        """One step of the optimiser. Returns what there is to log."""
        log_chances, values = self.policy.judge(batch.features)
        spread = batch.advantages.std() + 1e-8
        advantages = (batch.advantages - batch.advantages.mean()) / spread
        log_ratio = of_choices(log_chances, batch.choices) - batch.log_chances
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - CLIP, 1 + CLIP)
        terms = {
            "policy_gradient_loss": -torch.min(advantages * ratio, advantages * clipped).mean(),
            "value_loss": nn.functional.mse_loss(values.flatten(), batch.returns),
            "entropy_loss": -entropy_of(log_chances).mean(),
        }
        if batch.tried is not None and batch.tried_returns is not None:
            returns = batch.tried_returns / spread
            terms["branch_loss"] = branch_loss(log_chances, batch.tried, returns, self.ent_coef)
        weights = {"value_loss": self.vf_coef, "entropy_loss": self.ent_coef}
        losses = [weights.get(name, 1.0) * term for name, term in terms.items()]
        self.policy.optimizer.zero_grad()
        torch.autograd.backward(torch.stack(losses).sum())
        nn.utils.clip_grad_norm_(self.policy.parameters(), self.max_grad_norm)
        self.policy.optimizer.step()
        terms["approx_kl"] = (ratio - 1 - log_ratio).mean()
        terms["clip_fraction"] = (clipped != ratio).float().mean()
        return {name: term.detach() for name, term in terms.items()}


def make_model(settings: Training, env: TrainingEnv, learning_rate: Callable[[], float]) -> VinePPO:
    _check_device(settings.device)
    with warnings.catch_warnings(action="ignore"):  # of a last minibatch that would be short
        return VinePPO(
            SetPolicy,
            env,
            learning_rate=lambda _: learning_rate(),
            n_steps=settings.rollout,
            batch_size=settings.minibatch,
            n_epochs=settings.epochs,
            gamma=env.gammas,  # type: ignore[arg-type]  # each table has its own
            gae_lambda=settings.gae_lambda,
            vf_coef=settings.value_weight,
            rollout_buffer_class=Rollouts,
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
        raise ValueError(f"device {short_repr(device)} cannot be used: {cause:.200}") from error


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


@contextlib.contextmanager
def repeatable(device: str) -> Iterator[None]:
    """A GPU otherwise adds in any order, and no two runs are alike."""
    before = torch.get_deterministic_debug_mode()
    if device != "cpu":
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.set_deterministic_debug_mode("warn")
    try:
        yield
    finally:
        torch.set_deterministic_debug_mode(before)
