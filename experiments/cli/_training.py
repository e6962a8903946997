"""The flags that `train` and `exploit` share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from agents.network.weights import metadata_of
from cardtable.core.extras import require
from cardtable.core.game import Rules
from experiments.cli._options import same_bots_option, seed_option
from experiments.training.settings import CHECKPOINT, Training, flag

_SETTINGS = {
    "demonstrations": "Decisions of the teacher to learn from.",
    "games": "Games played side by side.",
    "rollout": "Steps of each game between two updates.",
    "minibatch": "Decisions in each gradient step.",
    "epochs": "Passes over each rollout.",
    "learning_rate": "At the start; it falls to a twentieth.  "
    "[default: 0.003; 0.0005 from a network that already plays these rules]",
    "entropy": "The entropy bonus at the start; it falls likewise.  "
    "[default: 0.04; 0.005 from such a network]",
    "gae_lambda": "Lambda of the advantage estimate.",
    "gamma": "The discount of a win, for each decision.  "
    "[default: 1; 0.995 to 0.97 at larger tables where nobody may win]",
    "branches": "Where the policy is unsure, try up to this many actions in copies of the game.",
    "value_weight": "The weight of the critic's loss.",
    "average": "End with the mean of the snapshots of this last share of the run.",
    "device": "For torch, such as cuda.",
    "threads": "For torch, and for the games.",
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
        click.option(
            "--actions",
            type=click.Choice(["sensible", "legal"]),
            default=Training.actions,
            help="What the network chooses among. Legal adds what is all but never good.",
        ),
        seed_option(),
        same_bots_option,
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
    default = getattr(Training, name)
    kind = float if default is None else type(default)
    return click.option(flag(name), name, type=kind, default=default, help=text)


def holds_run(folder: str | Path, rules: Rules) -> bool:
    """Whether a run of this version of the game is stored there."""
    return metadata_of(Path(folder, CHECKPOINT)).get("game") == rules.game.id


def require_trainer() -> None:
    require("train", "torch", "sb3_contrib", "tensorboard", "filelock")
