"""Going on with a stored run, but never with other settings or other bots.

What a command leaves open, such as the version of `heuristic`, is as the run has stored it.
"""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

import agents
from agents.description import describe
from agents.network import weights
from agents.registry import versioned
from cardtable.core.game import Rules
from cardtable.core.text import short_repr
from experiments.identity import fingerprint, recall
from experiments.training import folder
from experiments.training.curve import Point, measure
from experiments.training.settings import PAST, SELF, Training, name_of, spelling
from experiments.training.start import read_start, versioned_start

_LARGE_STEPS = {"learning_rate": 3e-3, "entropy": 0.04}
_SMALL_STEPS = {"learning_rate": 5e-4, "entropy": 0.005}  # lest it unlearn what it knows
_OPEN = ("features", "gamma", "learning_rate", "entropy")  # which may be None
_EVAL_DIGEST = "yardstick_digest"


def for_new_run(settings: Training) -> Training:
    """These settings, with a value for each that they leave open, and the newest versions."""
    features = describe(settings.rules.game).encoder(settings.features).FORMAT_VERSION
    if settings.start_from is None:
        return _filled(settings, {"features": features, **_LARGE_STEPS})
    start = read_start(settings.start_from, settings.rules)
    if features < (least := start.format_version or features):
        raise ValueError(
            f"{settings.start_from} reads features of format {least}, "
            f"and cannot start a run on format {features}"
        )
    tables = settings.each_table()
    is_new = start.actions != settings.actions or any(start.misfit(at.rules) for at in tables)
    return _filled(settings, {"features": least, **(_LARGE_STEPS if is_new else _SMALL_STEPS)})


def for_stored_run(settings: Training, stored: Mapping[str, Any]) -> Training:
    """These settings, filled from the `identity` of a run. Another run is refused."""
    stored = _complete(stored, settings.rules)
    settings = _filled(settings, stored)
    for key, value in settings.identity().items():
        if (was := stored.get(key)) != value:
            was = " ".join(map(str, was)) if isinstance(was, list) else was
            raise ValueError(
                f"{settings.out} holds another run, with {spelling(key)}={short_repr(was)}: "
                "give the same settings to go on with it, or another folder"
            )
    return settings


def fingerprints(settings: Training) -> dict[str, str | None]:
    """How each of a run's bots plays, by its key in a checkpoint. A built-in one has None."""
    known: dict[Any, str | None] = {}
    found = {}
    for key, bot, rules in _bots(settings):
        if (same := (bot if isinstance(bot, str) else id(bot), rules)) not in known:
            known[same] = fingerprint(bot, rules)
        found[key] = known[same]
    return found


def changed_bot(
    settings: Training, now: Mapping[str, Any], then: Mapping[str, Any], curve: Sequence[Point]
) -> str | None:
    """The name of a bot that plays otherwise than in the stored run, from both `fingerprints`."""
    for key, bot, rules in _bots(settings):
        if now[key] is None or now[key] == then.get(key):
            continue
        # Earlier releases kept nothing of a bot's play but the curve that it was measured on.
        if str(then.get(key)).startswith("play:") or (
            key == _EVAL_DIGEST and curve and not _repeats(settings, bot, rules, curve[-1])
        ):
            return name_of(bot)
    return None


def _repeats(settings: Training, bot: Any, rules: Rules, point: Point) -> bool:
    if not (path := settings.out / folder.WEIGHTS).exists():
        return False
    opponent = agents.load(bot, rules.replace(num_players=point.players))
    again = measure(weights.read_to_train(path, rules), opponent, point.games, settings.seed)
    return again.win_rate == point.win_rate


def _bots(settings: Training) -> Iterator[tuple[str, Any, Rules]]:
    """Each with its key, and a table at which the run has it play."""
    table = settings.each_table()[0].rules
    yield _EVAL_DIGEST, settings.eval_opponent, settings.eval_tables()[0]
    if settings.teacher is not None:
        yield "teacher_digest", settings.teacher, table
    for at, bot in enumerate(settings.opponents):
        if bot not in (SELF, PAST):
            yield f"opponent_{at}_digest", bot, table


def _filled(settings: Training, stored: Mapping[str, Any]) -> Training:
    def version(given: Any, was: str | None, spell: Callable[[str, Rules], str] = versioned) -> Any:
        is_bare = isinstance(given, str) and spell(given, settings.rules) != given
        return spell(recall(given, was), settings.rules) if is_bare else given

    pairs = zip_longest(settings.opponents, stored.get("opponents", [])[: len(settings.opponents)])
    left_open: Any = {name: stored.get(name) for name in _OPEN if getattr(settings, name) is None}
    return dataclasses.replace(
        settings,
        opponents=tuple(version(*pair) for pair in pairs),
        eval_opponent=version(settings.eval_opponent, stored.get("yardstick")),
        teacher=version(settings.teacher, stored.get("teacher")),
        start_from=version(settings.start_from, stored.get("start_from"), versioned_start),
        **left_open,
    )


def _complete(stored: Mapping[str, Any], rules: Rules) -> dict[str, Any]:
    """A run lacks the settings and options that came after it. The first release meant -v0."""
    complete = {**type(rules)().options(), "actions": "sensible", "features": 1}
    complete |= {"gamma": 1.0, "average": 0.0, "branches": 1, "value_weight": 0.5, **stored}
    if "features" in stored:
        return complete

    def first(name: str | None) -> str | None:
        stem, at, variant = (name or "").partition("@")
        return f"{stem}-v0{at}{variant}" if f"{stem}-v0" in describe(rules.game).bots else name

    bots = {key: first(stored[key]) for key in ("yardstick", "teacher", "start_from")}
    return complete | bots | {"opponents": list(map(first, stored["opponents"]))}
