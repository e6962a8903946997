"""The quick built-in bots, whose fixed ratings make the scale."""

import contextlib
import dataclasses
import hashlib
import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import agents
from cardtable.compiler import Array
from cardtable.core.files import atomic_write
from cardtable.core.game import Rules
from experiments.tournament.lineups import gauntlet_lineups
from experiments.tournament.output.csv_files import changed_options
from experiments.tournament.run import play
from experiments.tournament.settings import Settings
from experiments.tournament.statistics.bootstrap import NORMAL_MARGIN, Estimate
from experiments.tournament.statistics.results import Samples, Tally

PUBLISHED = Path(__file__).with_name("baselines.json")
KEPT = Path("runs", "baselines")  # those of other options
KEPT_GAMES = 36_000
_HEADER = {"format": "cardtable-baselines", "format_version": 1}
_QUICK = ("heuristic@plain", "heuristic", "ppo")
_SEED = int.from_bytes(b"anchor")  # so that their deals are not those of the bots that they rate


@dataclass(frozen=True)
class Baselines:
    game: str
    options: dict[str, str]
    bots: list[str]
    ratings: list[float]
    covariance: list[list[float]]
    games: int

    @property
    def zero(self) -> str:
        return _zero(self.bots)

    @property
    def estimates(self) -> dict[str, Estimate]:
        margins = (NORMAL_MARGIN * np.sqrt(np.diag(self.covariance))).tolist()
        return {
            bot: Estimate(rating, rating - margin, rating + margin)
            for bot, rating, margin in zip(self.bots, self.ratings, margins, strict=True)
        }

    def sample(self, count: int) -> Array:
        """Samples by baselines, as a bootstrap has them: the first is the ratings as they are."""
        random = np.random.default_rng(_SEED)
        samples = random.multivariate_normal(self.ratings, self.covariance, count)
        samples[0] = self.ratings
        return samples


def baselines_for(rules: Rules, progress: bool = True, **where: Any) -> Baselines:
    """The published ones, or else those that were rated for these options at their first use."""
    key = rules.game.id, changed_options(rules)
    for table in read(PUBLISHED):
        if (table.game, table.options) == key:
            return table
    folder = KEPT / f"{rules.game.id}-{hashlib.sha256(repr(key).encode()).hexdigest()[:12]}"
    if not (path := folder / PUBLISHED.name).exists():
        if progress:
            print(f"Rating the baselines for these options, once, in {folder}", file=sys.stderr)
        write(path, [measure(rules, KEPT_GAMES, folder, progress, **where)])
    return read(path)[0]


def measure(rules: Rules, games: int, out: Path, progress: bool = True, **where: Any) -> Baselines:
    """They play the very gauntlet that they set others, so a copy of one gets its rating."""
    bots = []
    for name in _QUICK:
        with contextlib.suppress(ValueError):  # this game lacks it, or it cannot play these options
            bots.append(agents.load(name, rules).name)
    if len(bots) < 2:
        only = bots or [agents.load("random", rules).name]
        return Baselines(rules.game.id, changed_options(rules), only, [0.0], [[0.0]], 0)
    if rules.num_players == 2:  # where that gauntlet is a round robin, with each game twice
        against, seatings = [], len(bots) * (len(bots) - 1)
    else:
        against, seatings = bots, len(bots) * gauntlet_size(len(bots), rules.num_players)
    settings = Settings(rules, bots, -(-games // seatings), out, _SEED, against=against, **where)
    with play(settings, progress) as run:
        return fit(Tally(run.plan, run.journal.chunks()), bots)


def gauntlet_size(baselines: int, seats: int) -> int:
    """A bot's games on one deal."""
    return sum(map(len, gauntlet_lineups(1, baselines, seats)))


def fit(tally: Tally, bots: list[str]) -> Baselines:
    plan = tally.plan
    ratings = Samples(tally).ratings(same=np.arange(len(plan.entrants)) % len(bots))
    ratings -= ratings[:, [bots.index(_zero(bots))]]
    values, covariance = ratings[0].round(2).tolist(), np.cov(ratings[1:].T).round(4).tolist()
    game, options = plan.rules.game.id, changed_options(plan.rules)
    return Baselines(game, options, bots, values, covariance, plan.games)


def read(path: Path) -> list[Baselines]:
    try:
        fields = json.loads(path.read_bytes())
        if any(fields[name] != value for name, value in _HEADER.items()):
            raise ValueError("it has another format")
        return [Baselines(**table) for table in fields["tables"]]
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged ({error}): delete it, and it is made again") from None


def write(path: Path, tables: Iterable[Baselines]) -> None:
    rows = ",\n".join(f"  {json.dumps(dataclasses.asdict(table))}" for table in tables)
    atomic_write(path, f'{json.dumps(_HEADER)[:-1]}, "tables": [\n{rows}\n]}}\n')


def _zero(bots: list[str]) -> str:
    """`heuristic`, or in a game that has none, the only baseline."""
    return next(bot for bot in bots if "@" not in bot)
