"""One learner against named bots, for Gymnasium and Stable-Baselines3."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

import gymnasium
from gymnasium.vector import AutoresetMode

from agents.bot import Bot
from agents.registry import built_in, load
from cardtable.core.game import GameSpec, Rules
from cardtable.core.observer import Observer
from cardtable.core.registry import find
from cardtable.envs.gym import LearnerEnv, LearnerVectorEnv
from cardtable.envs.single_agent import SingleAgentBatch


def register(game: GameSpec) -> None:
    words = re.findall(r"\w+", game.title) or [game.name]
    gymnasium.register(
        f"cardtable/{''.join(word[0].upper() + word[1:] for word in words)}-v{game.version}",
        entry_point=f"{__name__}:gym_env",
        vector_entry_point=f"{__name__}:vector_env",
        kwargs={"game": game.id},
        # It does its own checks, and a wrapper would hide `action_masks`.
        order_enforce=False,
        disable_env_checker=True,
    )


def gym_env(game: str, render_mode: str | None = None, **settings: Any) -> LearnerEnv:
    return LearnerEnv(_learners(game, 1, **settings), render_mode)


gym_env.metadata = LearnerEnv.metadata  # type: ignore[attr-defined]  # read by gymnasium.make


def vector_env(
    game: str,
    num_envs: int = 1,
    render_mode: str | None = None,
    autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
    **settings: Any,
) -> LearnerVectorEnv:
    return LearnerVectorEnv(_learners(game, num_envs, **settings), render_mode, autoreset_mode)


def sb3_env(
    game: str,
    num_envs: int,
    seed: int | None = None,
    render_mode: str | None = None,
    **settings: Any,
) -> Any:
    """A `VecEnv` for MaskablePPO.

    Takes `opponents`, `observation`, `actions`, `memory`, `max_episode_steps`, `illegal_action`
    and any option of the game.
    """
    from cardtable.envs.sb3 import LearnerVecEnv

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
    keys = [bot if isinstance(bot, Hashable) else id(bot) for bot in listed]
    bots = {key: load(bot, rules) for key, bot in dict(zip(keys, listed, strict=True)).items()}
    return [bots[key] for key in keys]


def _learners(
    game: str,
    size: int,
    opponents: Any = None,
    illegal_action: str = "raise",
    max_episode_steps: int | None = None,
    **options: Any,
) -> SingleAgentBatch:
    observer = Observer.of(
        find(game).rules, {"observation": "float", "actions": "sensible", **options}
    )
    rules = observer.rules
    if opponents is None:
        opponents = "heuristic" if "heuristic" in built_in(rules) else "random"
    pool = load_pool(opponents, rules)
    return SingleAgentBatch(rules, size, pool, None, illegal_action, observer, max_episode_steps)
