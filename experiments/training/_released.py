"""Steps of the trainer as the first release had them. The table of moves leads here."""

from collections import deque
from collections.abc import Sequence

from cardtable.compiler import Array
from experiments.training import checkpoint, imitation, versions
from experiments.training.curve import Point
from experiments.training.env import TrainingEnv
from experiments.training.policy import SetPolicy
from experiments.training.settings import Training


def save(settings: Training, policy: SetPolicy, steps: int, curve: Sequence[Point]) -> None:
    state = checkpoint.Checkpoint(checkpoint.tensors_of(policy), steps, tuple(curve))
    checkpoint.write(versions.for_new_run(settings), state)


def restore(settings: Training, policy: SetPolicy) -> tuple[int, list[Point]]:
    settings, stored = checkpoint.read(settings)
    if stored is None:
        raise ValueError(f"{checkpoint.path_of(settings)}: there is no such file")
    checkpoint.load_into(policy, settings, stored)
    return stored.steps, list(stored.curve)


def watch(settings: Training, env: TrainingEnv) -> tuple[Array, Array]:
    steps = imitation.take_lessons(settings, env, None)
    while True:
        try:
            next(steps)
        except StopIteration as end:
            features, choices, _ = end.value
            return features, choices.astype(int)


def imitate(settings: Training, env: TrainingEnv, policy: SetPolicy) -> None:
    deque(imitation.learn_by_imitation(settings, env, policy, None), maxlen=0)
