"""One learner against named bots, for Gymnasium and Stable-Baselines3."""

from collections.abc import Sequence
from typing import Any

import gymnasium

from agents import forced
from agents.bot import Bot
from agents.catalogue import load
from agents.compiled_bot import CompiledBot
from cardtable.game import Game, find
from cardtable.gym_envs import LearnerEnv, LearnerVectorEnv
from cardtable.learner import Learners
from cardtable.options import Rules


def register(game: Game) -> None:
    gymnasium.register(
        f"cardtable/{game.title.replace(' ', '')}-v{game.version}",
        entry_point=f"{__name__}:gym_env",
        vector_entry_point=f"{__name__}:vector_env",
        kwargs={"game": game.name},
        # It does its own checks, and a wrapper would hide `action_masks`.
        order_enforce=False,
        disable_env_checker=True,
    )


def gym_env(game: str, render_mode: str | None = None, **settings: Any) -> LearnerEnv:
    return LearnerEnv(_learners(game, 1, **settings), render_mode)


gym_env.metadata = LearnerEnv.metadata  # type: ignore[attr-defined]  # read by gymnasium.make


def vector_env(
    game: str, num_envs: int = 1, render_mode: str | None = None, **settings: Any
) -> LearnerVectorEnv:
    return LearnerVectorEnv(_learners(game, num_envs, **settings), render_mode)


def sb3_env(
    game: str,
    num_envs: int,
    seed: int | None = None,
    render_mode: str | None = None,
    **settings: Any,
) -> Any:
    """A `VecEnv` for MaskablePPO. Takes `opponents`, `illegal_action` and any option."""
    from cardtable.sb3_env import LearnerVecEnv

    env = LearnerVecEnv(_learners(game, num_envs, **settings), render_mode)
    env.seed(seed)
    return env


def load_pool(opponents: Any, rules: Rules) -> list[Bot]:
    """One bot or a list of them. A name that is repeated is the same bot, drawn more often."""
    listed = (
        opponents
        if isinstance(opponents, Sequence) and not isinstance(opponents, str)
        else [opponents]
    )
    bots = {name: load(name, rules) for name in dict.fromkeys(listed)}
    return [bots[name] for name in listed]


def _learners(
    game: str,
    size: int,
    opponents: Any = "heuristic",
    illegal_action: str = "raise",
    **options: Any,
) -> Learners:
    rules = find(game).rules(**options)
    reflex = CompiledBot("forced", rules, 0, forced, (rules.game.engine,))
    return Learners(rules, size, load_pool(opponents, rules), reflex, illegal_action)
