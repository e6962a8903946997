"""A training run, from top to bottom."""

import contextlib
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger, TensorBoardOutputFormat

import agents
from agents.match import win_rate
from agents.network import weights
from cardtable.core.rng import fold_in
from experiments.terminal import progress_bar
from experiments.training import checkpoint
from experiments.training.curve import Point, write_curve
from experiments.training.env import TrainingEnv
from experiments.training.imitation import imitate
from experiments.training.opponents import OpponentPool
from experiments.training.policy import SetPolicy
from experiments.training.settings import Training
from experiments.training.start import read_start

FINAL_SHARE = 0.05  # of the learning rate and of the entropy bonus
SAVE_SECONDS = 60  # the most work that a kill can lose
_CURVE_DEALS, _LESSON_DEALS = 2**61, 2**60  # keys of deals that no other game of the run has


class Trained(NamedTuple):
    weights: Path
    curve: list[Point]
    steps_a_second: float
    share_in_games: float  # of the time spent learning

    def summary(self) -> list[str]:
        speed = (
            f"{self.steps_a_second:,.0f} decisions a second; "
            f"games and opponents took {self.share_in_games:.0%} of the time"
        )
        files = [f"weights: {self.weights}", f"curve: {self.weights.with_name('curve.png')}"]
        return [speed, *files] if self.steps_a_second else files


def train(
    settings: Training, say: Callable[[str], None] = lambda _: None, bar: bool = True
) -> Trained:
    """Trains in `settings.out`, going on from its checkpoint if it has one."""
    run = _Run(settings)
    if run.steps:
        say(f"going on from step {run.steps:,}")
    with progress_bar(bar) as progress, _torch_threads(settings.threads), run.logging():
        task = progress.add_task(f"training {settings.rules.game.title}", total=settings.steps)
        try:
            if not run.curve:
                if settings.teacher is not None:
                    say(f"imitating {settings.lessons:,} decisions of {settings.teacher}")
                    run.imitate()
                say(run.measure())
            while run.steps < settings.steps:
                marks = run.steps * settings.checkpoints // settings.steps
                run.learn()
                progress.update(task, completed=run.steps)
                if run.steps * settings.checkpoints // settings.steps > marks:
                    say(run.measure())
                elif time.monotonic() - run.saved_at > SAVE_SECONDS:
                    run.save()
        except KeyboardInterrupt:
            run.save()
            say(f"stopped at step {run.steps:,}; the same command goes on from there")
            raise
    run.publish()
    seconds = max(run.seconds, 1e-9)
    return Trained(
        run.weights_path, run.curve, run.timed_steps / seconds, run.env.seconds / seconds
    )


class _Run:
    def __init__(self, settings: Training) -> None:
        self.settings = settings
        self.weights_path = settings.out / "weights.safetensors"
        self.pool = OpponentPool(settings)
        self.env = TrainingEnv(
            settings.rules, settings.tables, settings.games, self.pool.opponents, settings.shaping
        )
        commonest = sorted(size for size, _ in Counter(settings.tables).most_common(2))
        tables = (settings.rules.replace(num_players=size) for size in commonest)
        self.yardsticks = [agents.load(settings.yardstick, table) for table in tables]
        self.model = self._make_model()
        self.policy: Any = self.model.policy
        self.steps, self.curve = self._begin()
        # A run that is taken up again must not meet its first deals a second time.
        self.env.seed(int(fold_in(settings.seed, self.steps)))
        self.rollouts, self.timed_steps, self.seconds = 0, 0, 0.0
        self.saved_at = time.monotonic()

    def _make_model(self) -> MaskablePPO:
        settings = self.settings
        try:
            torch.empty(0, device=settings.device)
        except (RuntimeError, AssertionError, ImportError) as error:
            cause = str(error).partition("\n")[0]
            raise ValueError(f"device {settings.device!r} cannot be used: {cause:.200}") from None
        with warnings.catch_warnings(action="ignore"):  # of a last minibatch that is short
            return MaskablePPO(
                SetPolicy,
                self.env,
                learning_rate=lambda _: settings.learning_rate * self._decay(),
                n_steps=settings.rollout,
                batch_size=settings.minibatch,
                n_epochs=settings.epochs,
                gamma=1.0,
                gae_lambda=settings.gae_lambda,
                policy_kwargs={"features": self.env.features},
                seed=int(fold_in(settings.seed, 0)) % 2**32,
                device=settings.device,
            )

    def _decay(self) -> float:
        done = min(1.0, getattr(self, "steps", 0) / self.settings.steps)
        return 1 - done * (1 - FINAL_SHARE)

    def _begin(self) -> tuple[int, list[Point]]:
        settings = self.settings
        if checkpoint.path_of(settings).exists():
            steps, curve = checkpoint.restore(settings, self.policy)
            self.pool.restore(steps)
            return steps, curve
        for name in (self.weights_path.name, "curve.csv", "curve.png", "snapshots"):
            if (settings.out / name).exists():
                raise ValueError(
                    f"{settings.out} has {name} but no checkpoint: give another folder"
                )
        if settings.start_from is not None:
            self.policy.network.adopt(read_start(settings.start_from, settings.rules).layers)
        if settings.teacher is not None:
            # A bad name fails before any file is made.
            agents.load(settings.teacher, settings.rules)
        checkpoint.save(settings, self.policy, 0, [])
        return 0, []

    @contextlib.contextmanager
    def logging(self) -> Iterator[None]:
        folder = str(self.settings.out / "tensorboard")
        self.model.set_logger(Logger(folder, [TensorBoardOutputFormat(folder)]))
        try:
            yield
        finally:
            self.model.logger.close()

    def imitate(self) -> None:
        """The network cannot play yet, so the teacher's games are against the yardstick."""
        settings = self.settings
        env = TrainingEnv(
            settings.rules,
            settings.tables,
            settings.games,
            lambda rules: [agents.load(settings.yardstick, rules)],
        )
        env.seed(int(fold_in(settings.seed, _LESSON_DEALS)))
        imitate(settings, env, self.policy)

    def learn(self) -> None:
        """One rollout, and one update."""
        self.rollouts += 1
        if self.rollouts == 2:  # the first may have waited for the compiler
            self.timed_steps, self.seconds, self.env.seconds = 0, 0.0, 0.0
        began, size = time.perf_counter(), self.settings.games * self.settings.rollout
        self.pool.refresh(self.network().layers)
        self.model.ent_coef = self.settings.entropy * self._decay()
        self.model.learn(size, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        self.steps, self.timed_steps = self.steps + size, self.timed_steps + size
        self.seconds += time.perf_counter() - began
        self.model.logger.record("time/steps_a_second", self.timed_steps / self.seconds)
        self.model.logger.record("time/share_in_games", self.env.seconds / self.seconds)
        self.model.logger.dump(self.steps)

    def network(self) -> weights.Network:
        settings, layers = self.settings, weights.blank_layers(self.settings.rules)
        self.policy.network.export(layers)
        options = settings.rules.options()
        return weights.Network(layers, options, settings.command(), settings.seed, self.steps)

    def measure(self) -> str:
        """Adds a point to the curve and a snapshot to the pool, and saves all."""
        network, rates = self.network(), []
        for yardstick in self.yardsticks:
            players = yardstick.rules.num_players
            learner = weights.network_bot("learner", yardstick.rules, 0, network.layers)
            seed = int(fold_in(self.settings.seed, _CURVE_DEALS))
            rate = win_rate(learner, yardstick, self.settings.curve_games // players, seed)
            mean, margin = round(rate.mean, 5), round(rate.margin, 5)
            self.curve.append(Point(self.steps, players, mean, margin, rate.games))
            self.model.logger.record(f"win_rate/{players}_players", rate.mean)
            rates.append(f"{rate} with {players} players")
        self.model.logger.dump(self.steps)
        self.pool.add(network)
        self.save()
        self.publish()
        return f"step {self.steps:>11,}: against {self.settings.yardstick}, {', '.join(rates)}"

    def save(self) -> None:
        checkpoint.save(self.settings, self.policy, self.steps, self.curve)
        self.saved_at = time.monotonic()

    def publish(self) -> None:
        weights.save(self.weights_path, self.settings.rules, self.network())
        write_curve(self.settings, self.curve)


@contextlib.contextmanager
def _torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
