"""The flags that `train` and `exploit` share."""

from collections.abc import Callable
from typing import Any

import click

from cardtable.core.extras import require
from experiments.cli._options import seed_option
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
    "gamma": "The discount for each decision. Below 1, a win is worth more if it comes sooner.",
    "branches": "Where the policy is unsure, try up to this many actions in copies of the game.",
    "value_weight": "The weight of the critic's loss.",
    "average": "End with the mean of the snapshots of this last share of the run.",
    "device": "For torch, such as cuda.",
    "threads": "For torch, and for the games.",
    "checkpoints": "Points of the learning curve; each adds a snapshot to the pool.",
    "curve_games": "Games that each point is measured on.",
}
_USUAL_FLAGS = {  # as CleanRL and Stable-Baselines3 spell them
    "games": "--num-envs",
    "rollout": "--n-steps",
    "minibatch": "--batch-size",
    "entropy": "--ent-coef",
    "value_weight": "--vf-coef",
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
        click.option(
            "--actions",
            type=click.Choice(["sensible", "legal"]),
            default=Training.actions,
            help="What the network chooses among. Legal adds what is all but never good.",
        ),
        seed_option(),
        *(_setting(name, text) for name, text in _SETTINGS.items()),
        click.option(
            "--features",
            type=int,
            metavar="N",
            help="Format version of the network's input.  [default: the start's, or the newest]",
        ),
    ]

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _setting(name: str, text: str) -> Callable[..., Any]:
    flags = filter(None, (f"--{name.replace('_', '-')}", _USUAL_FLAGS.get(name)))
    return click.option(*flags, name, default=getattr(Training, name), help=text)


def require_trainer() -> None:
    require("train", "torch", "sb3_contrib", "tensorboard", "filelock")
