"""Going on with a stored run, but never with the games of a bot that may have been another."""

import contextlib
import dataclasses
import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cardtable.core.state_array import StateArray
from experiments.tournament.chunk import Chunk
from experiments.tournament.folder import SETTINGS, read_plan
from experiments.tournament.hosting.entry import enter
from experiments.tournament.journal import Journal
from experiments.tournament.plan import Entrant, Kind, Plan

RUNS = Path("runs")


def as_stored(plan: Plan, folder: Path) -> Plan:
    """The plan, with the versions and digests by which the run in `folder` knows the same bots."""
    if not (folder / SETTINGS).is_file():
        return plan
    stored = read_plan(folder)
    if _but_for_bots(stored) != _but_for_bots(plan):
        return plan
    entrants = tuple(map(_as_stored, itertools.repeat(plan), plan.entrants, stored.entrants))
    known = dataclasses.replace(plan, entrants=entrants)
    return known if known.names == stored.names else plan


def default_folders(plan: Plan) -> tuple[Plan, Iterator[Path]]:
    """The plan as `runs/` knows it, and the folders to try in turn until one takes it."""
    game = plan.rules.game.id
    for folder in sorted(RUNS.glob(f"{game}-*")):
        with contextlib.suppress(ValueError, OSError):  # some other run's trouble
            known = as_stored(plan, folder)
            if known.id != plan.id and folder.name.startswith(f"{game}-{known.id}"):
                plan = known
                break
    plain = own = RUNS / f"{game}-{plan.id}"
    if not all(entrant.plain for entrant in plan.entrants):
        own = Path(f"{plain}-{plan.fingerprint[:8]}")
    # Before bots had fingerprints, every run had the plain name.
    earlier = [plain] if plain != own and plain.exists() and not own.exists() else []
    return plan, itertools.chain(earlier, [own], (Path(f"{own}-{n}") for n in itertools.count(2)))


def doubtful_deals(plan: Plan, journal: Journal) -> list[range]:
    """Those whose users' bots are not known to be the ones that have been entered now."""
    users = [entrant for entrant in plan.entrants if entrant.kind is Kind.USER]
    trusted = {plan.fingerprint} if not any(user.opaque for user in users) else set()
    if all(user.plain for user in users):
        trusted.add("")  # saved before chunks were marked, when the source had to do
    return [chunk.deals for chunk in journal.chunks() if chunk.played_by not in trusted]


def find_change(plan: Plan, journal: Journal, again: Chunk) -> str | None:
    """Who plays a stored game otherwise now. If nobody does, those games are these bots' own."""
    for stored in journal.chunks(again.deals):
        for game in sorted(again.actions.keys() & stored.actions.keys()):
            then, now = stored.actions[game], again.actions[game]
            if then != now:
                return f"{_first_to_differ(plan, game, then, now)} plays game {game} otherwise"
    return None


def _first_to_differ(plan: Plan, game: int, then: list[int], now: list[int]) -> str:
    states = StateArray.dealt(plan.rules, plan.deal_seed(game))
    rewards = np.zeros((1, plan.rules.num_players), np.float32)
    for action, was in zip(now, then, strict=False):
        if action != was:
            break
        states.play(np.array([action]), rewards)
    return plan.names[plan.seating_of(game)[states.asked[0]]]


def _but_for_bots(plan: Plan) -> tuple[object, ...]:
    return plan.rules, len(plan.entrants), plan.deals, plan.seed, plan.move_seconds


def _as_stored(plan: Plan, entrant: Entrant, stored: Entrant) -> Entrant:
    if entrant.kind is stored.kind is Kind.BUILT_IN and entrant.spec != stored.spec:
        if entrant.given == _bare(stored.spec) and stored.given in (None, entrant.given):
            older = enter(stored.spec, plan.rules)
            return dataclasses.replace(older, name=stored.name, given=entrant.given)
    elif entrant.spec == stored.spec:
        sha256 = stored.sha256 if entrant.is_known_as(stored.sha256) else entrant.sha256
        # A repeated bot's number depends on the versions of those before it.
        return dataclasses.replace(entrant, name=stored.name, sha256=sha256)
    return entrant


def _bare(name: str) -> str:
    """`search-v0@50` as `search@50`."""
    stem, at, variant = name.partition("@")
    return stem.rpartition("-v")[0] + at + variant
