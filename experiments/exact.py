"""`cardtable exploit --exact`: a bot's exact exploitability, in words and in files."""

import json
import re
from collections.abc import Callable
from pathlib import Path

import agents
import cardtable
from agents.exact import exploitability
from cardtable.core.files import atomic_write
from cardtable.core.game import Rules

FORMAT, VERSION = "cardtable-exploitability", 1


def exploit_exactly(rules: Rules, name: str, out: Path | None, say: Callable[[str], None]) -> None:
    bot = agents.load(name, rules)
    result = exploitability(bot, rules)
    say(f"{bot.name} in {rules.game.id}, by reward={rules.reward!r}:")
    say("seat    value  best response  information states")
    seats = zip(result.values, result.best_response_values, result.information_states, strict=True)
    for seat, (value, best, states) in enumerate(seats):
        say(f"{seat:>4} {value:>+8.4f} {best:>+14.4f} {states:>19,}")
    say(f"NashConv is {result.nash_conv:.6f}, and exploitability {result.exploitability:.6f}.")

    out = out or _own_folder(rules, bot.name)
    out.mkdir(parents=True, exist_ok=True)
    about = {"format": FORMAT, "format_version": VERSION, "cardtable": cardtable.__version__}
    about |= {"game": rules.game.id, "options": rules.options(), "bot": bot.name}
    atomic_write(out / "exploit.json", json.dumps(about | result.figures(), indent=2) + "\n")
    result.best_response.save(out / "best-response.safetensors")
    say(f"The figures, and the best response as a bot, are in {out}")


def _own_folder(rules: Rules, bot: str) -> Path:
    defaults = type(rules)().options()
    changed = (
        f"{name} {value}" for name, value in rules.options().items() if value != defaults[name]
    )
    words = " ".join(["exploit exact", rules.game.id, *changed, bot])
    return Path("runs", re.sub(r"[^\w.]+", "-", words)[:200])
