"""One learner against named bots, for Gymnasium and Stable-Baselines3."""

from collections.abc import Hashable, Sequence
from typing import Any

from gymnasium.vector import AutoresetMode

from agents.bot import Bot
from agents.registry import built_in, load
from cardtable.core.game import Rules
from cardtable.core.observer import Observer
from cardtable.core.registry import find
from cardtable.envs.gym import LearnerEnv, LearnerVectorEnv
from cardtable.envs.single_agent import SingleAgentBatch
from cardtable.gym_ids import LEARNERS_SETTINGS


def gym_env(game: str, render_mode: str | None = None, **settings: Any) -> LearnerEnv:
    return LearnerEnv(_learners(game, 1, **settings), render_mode)


gym_env.metadata = LearnerEnv.metadata  # type: ignore[attr-defined]  # read by gymnasium.make


def vector_env(
    game: str,
    num_envs: int = 1,
    render_mode: str | None = None,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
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
    if seed is not None:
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


def restore_bot(name: str, rules: Rules, seed: int, calls: int) -> Bot:
    """A built-in one, from a pickle."""
    bot = load(name, rules, seed)
    bot._calls = calls
    return bot


def _learners(
    game: str,
    size: int,
    opponents: Any = None,
    illegal_action: str = "raise",
    max_episode_steps: int | None = None,
    **options: Any,
) -> SingleAgentBatch:
    observer = Observer.of(find(game).rules, LEARNERS_SETTINGS | options)
    rules = observer.rules
    if opponents is None:
        opponents = "heuristic" if "heuristic" in built_in(rules) else "random"
    pool = load_pool(opponents, rules)
    return SingleAgentBatch(rules, size, pool, illegal_action, observer, max_episode_steps)
