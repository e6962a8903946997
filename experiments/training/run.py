"""A training run, from top to bottom."""

import dataclasses
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rich.progress import Progress

import agents
from agents.match import WinRate
from agents.network import weights
from agents.network.fit import option_values
from cardtable.core.rng import fold_in
from experiments.terminal import progress_bar
from experiments.training import checkpoint, folder, ppo, resume
from experiments.training.checkpoint import Checkpoint, tensors_of
from experiments.training.curve import Point, measure, write_curve
from experiments.training.env import TrainingEnv
from experiments.training.imitation import learn_by_imitation, teacher_games
from experiments.training.opponents import OpponentPool
from experiments.training.settings import Training, name_of
from experiments.training.start import start_layers
from experiments.training.vine import Vine

FINAL_SHARE = 0.05  # of the learning rate and of the entropy bonus
SAVE_SECONDS = 60  # the most work that a kill can lose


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
    with (
        folder.claim(settings.out),
        ppo.torch_threads(settings.threads),
        ppo.repeatable(settings.device),
    ):
        run = _Run(*checkpoint.read(settings))
        run.publish()
        if run.now.steps >= settings.steps and run.is_measured:
            say(f"this run is finished, at step {run.now.steps:,}; more --steps would go on")
        else:
            with (
                progress_bar(bar) as progress,
                ppo.logging(run.model, settings.out / "tensorboard"),
            ):
                _work(run, say, progress)
    seconds = max(run.seconds, 1e-9)
    speed = run.timed_steps / seconds, run.env.seconds / seconds
    return Trained(settings.out / folder.WEIGHTS, list(run.now.curve), *speed)


def _work(run: "_Run", say: Callable[[str], None], progress: Progress) -> None:
    """What comes next follows from `run.now` alone, so a run goes on rightly from any moment."""
    settings = run.settings
    try:
        if run.now.steps:
            say(f"going on from step {run.now.steps:,}")
        if settings.teacher is not None and not run.now.curve:
            again = "going on with " if run.now.imitation else ""
            teacher = name_of(settings.teacher)
            say(f"{again}imitating {settings.demonstrations:,} decisions of {teacher}")
            task = progress.add_task("imitating", total=1)
            env = teacher_games(settings)
            for done, share in learn_by_imitation(settings, env, run.policy, run.now.imitation):
                run.advance(imitation=done)
                progress.update(task, completed=share)
        task = progress.add_task(f"training {settings.rules.game.title}", total=settings.steps)
        while run.now.steps < settings.steps or not run.is_measured:
            if run.is_due():
                say(run.measure())
            else:
                run.learn()
            progress.update(task, completed=run.now.steps)
    except KeyboardInterrupt:
        run.save()
        say(f"stopped at step {run.now.steps:,}; the same command goes on from there")
        raise
    finally:
        run.save()


def _check_bots(settings: Training, digests: dict[str, Any], stored: Checkpoint) -> None:
    if bot := resume.changed_bot(settings, digests, stored.digests, stored.curve):
        raise ValueError(
            f"{bot} plays otherwise than when the run in {settings.out} began: give another "
            "folder, or --same-bots if it is the same bot and never repeats its choices"
        )


class _Run:
    def __init__(self, settings: Training, stored: Checkpoint | None) -> None:
        self.settings = settings
        digests = resume.fingerprints(settings)
        if stored and not settings.same_bots:
            _check_bots(settings, digests, stored)
        self.now = dataclasses.replace(stored or Checkpoint({}), digests=digests)
        self.pool = OpponentPool(settings)
        self.env = TrainingEnv.of(settings, self.pool.opponents, shaping=settings.shaping)
        self.eval_opponents = [
            agents.load(settings.eval_opponent, at) for at in settings.eval_tables()
        ]
        self.model = ppo.make_model(
            settings, self.env, lambda: self.decayed(settings.learning_rate)
        )
        self.policy: Any = self.model.policy
        if stored:
            self._resume(stored)
        else:
            self._begin()
        # A run that is taken up again must not meet its first deals a second time.
        seed = int(fold_in(settings.seed, self.now.steps))
        self.env.seed(seed)
        if settings.branches > 1:
            self.model.grow(Vine(settings, self.env, self.pool.newest, seed))
        self.rollouts, self.timed_steps, self.seconds = 0, 0, 0.0
        self._saved, self._saved_at = self.now, time.monotonic()

    def _begin(self) -> None:
        settings = self.settings
        folder.check_unused(settings.out)
        if settings.start_from is not None:
            start = start_layers(settings.start_from, settings.rules, settings.features)
            self.policy.network.adopt(start)

    def _resume(self, stored: Checkpoint) -> None:
        settings = self.settings
        checkpoint.load_into(self.policy, settings, stored)
        for steps in sorted({point.steps for point in stored.curve}):
            if steps == stored.steps:
                self.pool.snapshots.append(self.network().layers)
            elif (path := folder.snapshot_path(settings.out, steps)).exists():
                self.pool.snapshots.append(weights.read_to_train(path, settings.rules).layers)

    def decayed(self, start: float | None) -> float:
        assert start is not None
        return start * (1 - min(1.0, self.now.steps / self.settings.steps) * (1 - FINAL_SHARE))

    @property
    def is_measured(self) -> bool:
        return bool(self.now.curve) and self.now.curve[-1].steps == self.now.steps

    def is_due(self) -> bool:
        """Whether the curve needs a point here."""
        settings, now = self.settings, self.now
        if not now.curve or now.steps >= settings.steps:
            return not self.is_measured
        last, here = (
            at.steps * settings.checkpoints // settings.steps for at in (now.curve[-1], now)
        )
        return here > last

    def advance(self, **changes: Any) -> None:
        """Takes the network as it stands for the run's state, unless it has diverged."""
        tensors = tensors_of(self.policy)
        if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
            raise ValueError(
                f"training diverged: the update after step {self.now.steps:,} gave weights that "
                "are not finite, and they were not saved; try a lower --learning-rate"
            )
        self.now = dataclasses.replace(self.now, tensors=tensors, **changes)
        if time.monotonic() - self._saved_at > SAVE_SECONDS:
            self.save()

    def learn(self) -> None:
        """One rollout, and one update."""
        self.rollouts += 1
        if self.rollouts == 2:  # the first may have waited for the compiler
            self.timed_steps, self.seconds, self.env.seconds = 0, 0.0, 0.0
        began, size = time.perf_counter(), self.settings.games * self.settings.rollout
        self.pool.refresh(self.network().layers)
        self.model.ent_coef = self.decayed(self.settings.entropy)
        self.model.learn(size, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        self.advance(steps=self.now.steps + size)
        self.timed_steps += size
        self.seconds += time.perf_counter() - began
        self.model.logger.record("time/steps_a_second", self.timed_steps / self.seconds)
        self.model.logger.record("time/share_in_games", self.env.seconds / self.seconds)
        self.model.logger.dump(self.now.steps)

    def network(self) -> weights.Network:
        settings = self.settings
        layers = weights.blank_layers(settings.rules, 1, settings.features)
        self.policy.network.export(layers)
        origin = settings.rules.options(), settings.command(), settings.seed, self.now.steps
        values = option_values(table.rules for table in settings.each_table())
        return weights.Network(layers, *origin, settings.features, settings.actions, values)

    def measure(self) -> str:
        """Adds a point to the curve and a snapshot to the pool, and saves all."""
        if self.now.steps >= self.settings.steps:
            self._average()
        settings, network, rates = self.settings, self.network(), []
        points = [
            measure(network, bot, settings.curve_games, settings.seed)
            for bot in self.eval_opponents
        ]
        for point in points:
            self.model.logger.record(f"win_rate/{point.players}_players", point.win_rate)
            rates.append(f"{WinRate(*point[2:])} with {point.players} players")
        self.advance(curve=(*self.now.curve, *points), imitation=None)
        self.pool.snapshots.append(network.layers)
        self.save()
        self.publish()
        self.model.logger.dump(network.steps)
        against = name_of(settings.eval_opponent)
        return f"step {network.steps:>11,}: against {against}, {', '.join(rates)}"

    def _average(self) -> None:
        count = round(self.settings.average * self.settings.checkpoints)
        if count:
            layers = np.concatenate([*self.pool.snapshots[-count:], self.network().layers])
            mean = layers.view(np.float32).reshape(len(layers), -1).mean(axis=0)
            self.policy.network.adopt(mean.view(layers.dtype))

    def save(self) -> None:
        if (now := self.now) is not self._saved:
            checkpoint.write(self.settings, now)
            self._saved, self._saved_at = now, time.monotonic()

    def publish(self) -> None:
        """Copies a measured checkpoint into the other files, where they lack it."""
        if self.is_measured:
            settings, network = self.settings, self.network()
            snapshot = folder.snapshot_path(settings.out, network.steps)
            for path in (snapshot, settings.out / folder.WEIGHTS):
                folder.write_weights(path, settings, network)
            write_curve(settings, self.now.curve)
