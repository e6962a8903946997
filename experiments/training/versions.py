"""Which bots a run stands for.

A bare name, such as `heuristic`, means the newest version until a run has stored one.
"""

import dataclasses
import re
from collections.abc import Callable, Mapping
from itertools import zip_longest
from typing import Any

import agents
from agents.description import describe
from agents.registry import versioned, weights_path
from agents.user_bot import import_bot
from cardtable.core.game import Rules
from cardtable.core.text import short_repr
from experiments.tournament.hosting.fingerprint import Fingerprint, file_digest
from experiments.training.settings import Training
from experiments.training.start import read_start, versioned_start

_VERSION = re.compile(r"-v\d+(?=@|$)")


def for_new_run(settings: Training) -> Training:
    """These settings, with the newest version for each that they leave open."""
    features = describe(settings.rules.game).encoder(settings.features).FORMAT_VERSION
    if settings.start_from is not None:
        features = read_start(settings.start_from, settings.rules).format_version or features
        if (settings.features or features) < features:
            raise ValueError(
                f"{settings.start_from} reads features of format {features}, "
                f"and cannot start a run on format {settings.features}"
            )
    return dataclasses.replace(
        settings, features=settings.features or features, **_bots(settings, {})
    )


def for_stored_run(settings: Training, stored: Mapping[str, Any]) -> Training:
    """These settings, with the versions in the `identity` of a run. Another run is refused."""
    stored = _complete(stored, settings.rules)
    features = settings.features or stored["features"]
    settings = dataclasses.replace(settings, features=features, **_bots(settings, stored))
    for name, value in settings.identity().items():
        if stored.get(name) != value:
            was = stored.get(name)
            was = " ".join(map(str, was)) if isinstance(was, list) else was
            raise ValueError(
                f"{settings.out} holds another run, with {name}={short_repr(was)}: "
                "give the same settings to go on with it, or another folder"
            )
    return settings


def digest_of(bot: Any, rules: Rules) -> str | None:
    """Tells whether a user's bot has changed. A built-in one never does, and has none."""
    if isinstance(bot, str):
        if bot.partition("@")[0] in describe(rules.game).bots:
            return None
        if (path := weights_path(bot, rules)).is_file():
            return file_digest(str(path))
        agents.load(bot, rules)  # for its error, if this names no bot
        bot = import_bot(bot)
    return Fingerprint(bot).digest


def _complete(stored: Mapping[str, Any], rules: Rules) -> dict[str, Any]:
    """A run lacks the settings and options that came after it. The first release meant -v0."""
    complete = {**type(rules)().options(), "actions": "sensible", "features": 1}
    complete |= {"gamma": 1.0, "average": 0.0, "branches": 1, "value_weight": 0.5, **stored}
    if "features" in stored:
        return complete

    def first(name: str | None, spell: Callable[[str, Rules], str] = versioned) -> str | None:
        is_bare = name is not None and spell(name, rules) != name
        return _VERSION.sub("-v0", spell(name or "", rules)) if is_bare else name

    return complete | {
        "opponents": list(map(first, stored["opponents"])),
        "yardstick": first(stored["yardstick"]),
        "teacher": first(stored["teacher"]),
        "start_from": first(stored["start_from"], versioned_start),
    }


def _bots(settings: Training, stored: Mapping[str, Any]) -> dict[str, Any]:
    def recall(given: Any, was: str | None, spell: Callable[[str, Rules], str] = versioned) -> Any:
        if not isinstance(given, str):
            return given
        newest = spell(given, settings.rules)
        is_bare = newest != given and not _VERSION.search(given)
        is_stored = was is not None and _VERSION.sub("", was) == _VERSION.sub("", newest)
        return was if is_bare and is_stored else newest

    pairs = zip_longest(settings.opponents, stored.get("opponents", [])[: len(settings.opponents)])
    return {
        "opponents": tuple(recall(*pair) for pair in pairs),
        "yardstick": recall(settings.yardstick, stored.get("yardstick")),
        "teacher": recall(settings.teacher, stored.get("teacher")),
        "start_from": recall(settings.start_from, stored.get("start_from"), versioned_start),
    }
