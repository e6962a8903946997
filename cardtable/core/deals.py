"""The deals of a game that is small enough for exact methods."""

import functools
import itertools
from collections.abc import Sequence

from cardtable.core.game import Rules

MAX_DEALS = 50_000


@functools.lru_cache(maxsize=4)
def list_deals(rules: Rules) -> tuple[tuple[Sequence[str], ...], tuple[float, ...]]:
    """The decks and their chances, or a `ValueError` that names the option to change."""
    listed = list(itertools.islice(rules.deals(), MAX_DEALS + 1))
    if len(listed) > MAX_DEALS:
        raise too_large(rules, f"{MAX_DEALS:,} deals")
    chances = tuple(float(chance) for _, chance in listed)
    if abs(sum(chances) - 1) > 1e-9:
        raise ValueError(f"the chances of the deals of {rules.game.id} add up to {sum(chances):g}")
    return tuple(deck for deck, _ in listed), chances


def too_large(rules: Rules, limit: str) -> ValueError:
    now = ", ".join(f"{name}={getattr(rules, name)!r}" for name in rules.size_options)
    return ValueError(
        f"{rules.game.id} is too large for exact methods, with over {limit}: shrink one of {now}"
    )
