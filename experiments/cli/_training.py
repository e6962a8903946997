"""The flags that `train` and `exploit` share."""

from collections.abc import Callable
from typing import Any

import click

from experiments.cli._options import seed_option
from experiments.extras import require
from experiments.training.settings import Training

_SETTINGS = {
    "lessons": "Decisions of the teacher to learn from.",
    "games": "Games played side by side.",
    "rollout": "Steps of each game between two updates.",
    "minibatch": "Decisions in each gradient step.",
    "epochs": "Passes over each rollout.",
    "learning_rate": "At the start; it falls to a twentieth.",
    "entropy": "The entropy bonus at the start; it falls likewise.",
    "gae_lambda": "Lambda of the advantage estimate.",
    "device": "For torch, such as cuda.",
    "threads": "For torch.",
    "checkpoints": "Points of the learning curve; each adds a snapshot to the pool.",
    "curve_games": "Games that each point is measured on.",
}


def trains(steps: int) -> Callable[..., Any]:
    options = [
        click.option("--steps", default=steps, metavar="N", help="Decisions to learn from."),
        click.option(
            "--start-from",
            metavar="WEIGHTS",
            help="A weights file, ppo, or another version's, as in kungfood-v0/ppo.",
        ),
        click.option("--teacher", metavar="BOT", help="A bot to imitate first."),
        click.option("--shaping", is_flag=True, help="Reward each rise in the chance to win."),
        seed_option(),
        *(
            click.option(f"--{name.replace('_', '-')}", default=getattr(Training, name), help=text)
            for name, text in _SETTINGS.items()
        ),
    ]

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def require_trainer() -> None:
    require("train", "torch", "sb3_contrib", "tensorboard")
