"""A tournament's folder, and the settings file that says whose it is."""

import importlib.metadata
import json
import platform
from pathlib import Path
from typing import Any

import cardtable
from cardtable.core.files import atomic_write, holds
from cardtable.core.text import short_repr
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
TRANSCRIPTS = "transcripts.jsonl"  # if a language model plays
OUTPUTS = (GAMES, RATINGS, PAIRS, REPORT)


def check_folder(folder: Path) -> None:
    """Refuses a folder that holds no run, but something which a run would overwrite."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file, not a folder")
    outputs = [name for name in (*OUTPUTS, TRANSCRIPTS) if (folder / name).exists()]
    for needed in (SETTINGS, JOURNAL):
        if outputs and not (folder / needed).exists():
            raise ValueError(f"{folder} holds {outputs[0]} but no {needed}; choose another folder")


def write_plan(folder: Path, plan: Plan) -> None:
    fields: dict[str, Any] = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        **plan.to_fields(),
        "against": plan.against,
        "seeded_together": plan.seeded_together,
        "versions": versions(),
    }
    for bot, entrant in zip(fields["bots"], plan.entrants, strict=True):
        bot["given"] = entrant.given
    lines = (f'  "{name}": {json.dumps(value)}' for name, value in fields.items())
    if not holds(folder / SETTINGS, text := "{\n" + ",\n".join(lines) + "\n}\n"):
        atomic_write(folder / SETTINGS, text)


def stored_plan(folder: Path) -> Plan | None:
    return read_plan(folder) if (folder / SETTINGS).exists() else None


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
