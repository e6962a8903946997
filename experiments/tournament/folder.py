"""A tournament's folder, and the settings file that says whose it is."""

import contextlib
import importlib.metadata
import json
import platform
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cardtable
from cardtable.core.files import atomic_write
from cardtable.core.text import printable, short_repr
from experiments.tournament.journal import Journal, open_journal
from experiments.tournament.plan import Plan

FORMAT = "cardtable-tournament"
FORMAT_VERSION = 1
_MOST_BYTES = 16 * 2**20  # of settings; a hundred bots and a large deck take under one

SETTINGS = "settings.json"
JOURNAL = "journal.sqlite"
GAMES = "games.csv"
RATINGS = "ratings.csv"
PAIRS = "pairs.csv"
REPORT = "report.html"
OUTPUTS = (GAMES, RATINGS, PAIRS, REPORT)


def check_folder(folder: Path, plan: Plan) -> None:
    """Refuses a folder that holds anything which this plan would overwrite."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file, not a folder")
    outputs = [name for name in OUTPUTS if (folder / name).exists()]
    if (folder / SETTINGS).exists():
        change = _difference(read_plan(folder).to_fields(), plan.to_fields())
        if change:
            raise ValueError(f"{folder} holds a different run ({change}); choose another folder")
    for needed in (SETTINGS, JOURNAL):
        if outputs and not (folder / needed).exists():
            raise ValueError(f"{folder} holds {outputs[0]} but no {needed}; choose another folder")


@contextlib.contextmanager
def claim_folder(folder: Path, plan: Plan) -> Iterator[Journal]:
    """Begins a run in a folder, or goes on with it."""
    folder.mkdir(parents=True, exist_ok=True)
    with open_journal(folder / JOURNAL, plan, to_write=True) as journal:
        check_folder(folder, plan)  # with the lock held, since another run may just have begun
        for name in (SETTINGS, *OUTPUTS):
            for left_by_a_kill in folder.glob(f".{name}.*.partial"):
                left_by_a_kill.unlink()
        if not (folder / SETTINGS).exists():
            header = {"format": FORMAT, "format_version": FORMAT_VERSION}
            fields: dict[str, Any] = {**header, **plan.to_fields(), "versions": versions()}
            for bot, entrant in zip(fields["bots"], plan.entrants, strict=True):
                bot["given"] = entrant.given
            lines = (f'  "{name}": {json.dumps(value)}' for name, value in fields.items())
            atomic_write(folder / SETTINGS, "{\n" + ",\n".join(lines) + "\n}\n")
        yield journal


def read_plan(folder: Path) -> Plan:
    path = folder / SETTINGS
    try:
        with path.open("rb") as file:
            return _parse(file.read(_MOST_BYTES + 1))
    except KeyError as error:
        raise ValueError(f"{path}: it lacks {error}") from None
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path}: {error}") from None


def versions() -> dict[str, str]:
    libraries = {name: importlib.metadata.version(name) for name in ("numpy", "numba", "scipy")}
    return {"cardtable": cardtable.__version__, "python": platform.python_version(), **libraries}


def _parse(content: bytes) -> Plan:
    if len(content) > _MOST_BYTES:
        raise ValueError(f"it is over {_MOST_BYTES >> 20} MiB, too large to be a run's settings")
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is cut short, or is not JSON ({error})") from None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise ValueError(f'it is not the settings of a tournament: it lacks "format": "{FORMAT}"')
    if fields["format_version"] != FORMAT_VERSION:
        raise ValueError(
            f"its format has version {short_repr(fields['format_version'])}, "
            f"and this cardtable reads version {FORMAT_VERSION}"
        )
    return Plan.from_fields(fields)


def _difference(old: dict[str, Any], new: dict[str, Any]) -> str | None:
    """The first way in which the fields of two plans differ."""
    for name, was in old.items():
        if was == new[name]:
            continue
        if name == "options":
            return _difference(was, new[name])
        if name == "bots":
            names = [bot["name"] for bot in was]
            if names != [bot["name"] for bot in new[name]]:
                return f"its bots are {_short(', '.join(names))}"
            changed = next(bot for bot, now in zip(was, new[name], strict=True) if bot != now)
            return f"the bot {_short(changed['name'])} has changed"
        return f"its {name} is {_short(was)}, not {_short(new[name])}"
    return None


def _short(value: object, most: int = 120) -> str:
    text = printable(str(value))
    return text if len(text) <= most else f"{text[: most - 3]}..."
