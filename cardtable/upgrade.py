"""Rewrites a pickle of the first or the second release, so that later ones open it.

    python -m cardtable.upgrade OLD NEW

Like any unpickling, it runs the code that the file names. This is the only place that knows those
releases' modules and attributes, and nothing imports it. Each of their objects is read as an
`_Old`, and written as the public data of `cardtable.pickling`; all around it is left as it is.
"""

import argparse
import dataclasses
import io
import operator
import pickle
import pkgutil
import re
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar

import cloudpickle
import numpy as np

from cardtable.core.files import atomic_write
from cardtable.core.game import Rules
from cardtable.core.observer import Observer
from cardtable.core.registry import find
from cardtable.core.state_array import StateArray
from cardtable.envs.aec import CardEnv
from cardtable.envs.spaces import description
from cardtable.pickling import OUR_PACKAGES, Pickled, reduced

# Classes of plain values, by their names. Their fields are what they were.
_HOMES = {
    "ActionSpace": "cardtable.actions",
    "Layout": "cardtable.layout",
    "Section": "cardtable.layout",
    "Move": "cardtable.core.state",
    "Outcome": "cardtable.core.game",
    "GameRecord": "cardtable.records",
    "Deck": "kungfoodenv.deck.cards",
    "Kind": "kungfoodenv.deck.cards",
}
_GAMES = {
    "kabooenv.options": "kaboo-v0",
    "kungfoodenv.options": "kungfood-v0",
    "kungfoodenv.kungfood_v1": "kungfood-v1",
}
_RAW = {"observation": "raw", "actions": "legal", "memory": "perfect"}


class _Old:
    """Stands for an object of one of our classes, or of a user's subclass of one."""

    module: ClassVar[str]
    users: ClassVar[Any] = None
    arguments: tuple[Any, ...]
    state: Any
    items: dict[Any, Any]

    def __new__(cls, *arguments: Any) -> "_Old":
        old = super().__new__(cls)
        old.arguments, old.state, old.items = arguments, {}, {}
        return old

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:  # `Rows` was a dict
        self.items[key] = value

    def __reduce__(self) -> tuple[Any, ...]:
        name = type(self).__name__
        if name not in _UPGRADES:
            raise ValueError(f"it holds a {self.module}.{name}, which is no part of an environment")
        return _UPGRADES[name](self)

    def becomes(self, kind: str, new: Any, data: dict[str, Any], *gone: str) -> tuple[Any, ...]:
        """With those of its attributes that `new` does not rebuild."""
        rest = {key: self.state[key] for key in self.state.keys() - new._rebuilt - set(gone)}
        return *reduced(kind, data, self.users), rest


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] in OUR_PACKAGES and name != "View":
            if name in _HOMES:
                return super().find_class(_HOMES[name], name)
            return str if name == "Aside" else type(name, (_Old,), {"module": module})
        try:
            found = super().find_class(module, name)
        except (ImportError, AttributeError):
            raise ValueError(
                f"it holds a {module}.{name}, which cannot be imported here. Call "
                "cardtable.upgrade.main([OLD, NEW]) in the program that defines it"
            ) from None
        for base, known_as in (Rules, "Rules"), (CardEnv, "raw_env"), (Pickled, ""):
            if isinstance(found, type) and issubclass(found, base):
                ours = (c.__name__ for c in found.__mro__ if c.__module__.startswith("cardtable."))
                return type(known_as or next(ours), (_Old,), {"module": module, "users": found})
        return found


def _rules_of(old: _Old) -> Any:
    return (old.users or find(_GAMES[old.module]).rules)(**old.state)


def _observer_of(state: dict[str, Any]) -> Observer:
    """The first release had no settings."""
    old = state.get("_observer") or state.get("observer")
    return Observer(_rules_of(state["rules"]), *(old.arguments[1:] if old else _RAW.values()))


def _states_of(old: _Old) -> StateArray:
    padded: Any = (*old.arguments, None, None)  # the first release had no ids and no notes
    rules, raw, deal_ids, notes = padded[:4]
    rules = _rules_of(rules)
    games = np.frombuffer(raw, rules.game.engine.STATE)
    notes = notes and np.frombuffer(notes, rules.game.engine.NOTES)
    histories = old.state.get("histories")
    states = StateArray.from_data(
        rules, games, deal_ids, notes, histories and [*map(_history, histories)]
    )
    if deal_ids is None:
        states.renew_ids(np.arange(len(states)))
    return states


def _history(old: _Old) -> dict[str, Any]:
    earlier = {seat: _events(events) for seat, events in old.state["earlier"].items()}
    return old.state | {"start": old.state["start"].arguments[1:], "earlier": earlier}


def _events(old: Any) -> Any:
    return old and [[], list(old())]


def _aec(old: _Old) -> tuple[Any, ...]:
    state = old.state
    states = state["_states"] and _states_of(state["_states"])
    if states and states.histories is None:  # the first release kept the seed and the actions
        seed, actions = state["game_seed"], state["history"]
        if seed is not None and len(actions) == states.games["moves"][0]:
            states.histories = StateArray.dealt(
                states.rules, seed, state["stacked_deck"]
            ).keep_histories()
            states.histories[0].actions.extend(actions)
    data = {"observer": _observer_of(state), "states": states, "seed": state["_last_seed"]}
    return old.becomes("aec", CardEnv, data | {"trail": state.get("_trail", ())})


def _parallel(old: _Old) -> tuple[Any, ...]:
    data = {"env": old.state["aec_env"], "skip_forced": old.state["skip_forced"]}
    return old.becomes("parallel", _class("parallel:ParallelCardEnv"), data)


def _batch(old: _Old) -> tuple[Any, ...]:
    state = old.state
    arrays = dict(
        zip(("rewards", "done", "winners", "scores", "ended_by"), state["_out"][2:], strict=True)
    )
    owed = state.get("_owed", np.zeros_like(arrays["rewards"]))
    data = {
        "states": state["states"],
        "observer": _observer_of(state),
        "threads": state["_threads"].arguments[0],
        "skip_forced": state.get("skip_forced", False),
        "seed": int(state["_seed"]),
        "deals_again": state["_deals_again"],
        "random_draws": state["_random_draws"],
        "arrays": arrays | {"seeds": state["_seeds"], "deals": state["_deals"], "owed": owed},
    }
    return old.becomes("batch", _class("batch:Batch"), data, "_out", "_random_stream")


def _seat(old: _Old) -> tuple[Any, ...]:
    state = old.state
    words = {"memory": state.get("memory", "perfect"), "players": state.get("_players")}
    own = {
        "world": state["_world"],
        "index": state["index"],
        "events": _events(state.get("_events")),
    }
    return reduced("seat", own | words)


def _learners(old: _Old) -> tuple[Any, ...]:
    state, size = old.state, old.state["size"]
    forced, observer = state.get("_forced_moves"), _observer_of(state)
    if forced and forced is not state["observer"]:
        raise ValueError("its games were made with forced_moves=, which is no more")
    states, never = state["_states"], np.zeros(size, np.bool_)
    seed = state.get("_seed")  # of the first release, which had one stream for all
    episodes = {
        "seeds": state["seeds"],
        "seats": state["seats"],
        "bot_seats": state["_bot_seats"].T.copy(),
        "bot_seeds": state["_bot_seeds"],
        "rewards": state["_rewards"],
        "returns": np.zeros(size),
        "steps": state.get("_steps", np.zeros(size, np.int64)),
        "ended": state.get("ended", _states_of(states).over if states else never),
        "unsettled": state.get("_unsettled", never),
        "streams": state.get("_streams", np.full(size, seed or 0, np.uint64)),
        "keys": state.get("_keys", np.arange(size)),
        "deals": state["_deals"],
        "is_seeded": np.full(size, states is not None),
        "is_alone": state.get("_is_alone", never),
    }
    opponents = [state["_bots"][at] for at in state["_pool"]]
    data = {"observer": observer, "opponents": opponents, "states": states, "episodes": episodes}
    rest = {key: state.get(key) for key in ("illegal_action", "max_episode_steps", "unplayed")}
    return *reduced("learners", data), rest


def _learner_env(kind: str, new: str) -> Callable[[_Old], tuple[Any, ...]]:
    def upgrade(old: _Old) -> tuple[Any, ...]:
        state = old.state
        about = description(_observer_of(state["learners"].state))
        vars(state.get("single_action_space") or state["action_space"]).update(about)
        if spec := state.get("spec"):  # in which a bare name, and no settings, meant other things
            kwargs = about["settings"] | spec.kwargs | {"game": about["game"]}
            if kind == "vector":
                kwargs["autoreset_mode"] = state["metadata"]["autoreset_mode"]
            state["spec"] = dataclasses.replace(spec, kwargs=kwargs)
        rows = state["_rows"].items if "_rows" in state else {}
        own = {row: {k: v for k, v in rows[row].state.items() if k[0] != "_"} for row in rows}
        return old.becomes(kind, _class(new), {"learners": state["learners"], "rows": own})

    return upgrade


def _class(name: str) -> Any:
    return pkgutil.resolve_name(f"cardtable.envs.{name}")


def _compiled_bot(old: _Old) -> tuple[Any, ...]:
    state = old.state
    name, rules, chance = state["name"], state["rules"], {"_calls": state["_calls"]}
    if re.fullmatch(r"(random|heuristic|search|ppo)(-v\d+)?(@.+)?", name):
        name = name if "-v" in name else re.sub(r"^\w+", r"\g<0>-v0", name)
        return reduced(
            "bot", {"name": name, "rules": rules, "seed": state["_seed"], "calls": state["_calls"]}
        )
    if state["_modules"][1] not in ("agents.network.brain", "agents.network.policy"):
        raise ValueError(f"its bot {name!r} was compiled from a user's modules")
    layers, temperature, pruned = (*state["arguments"], True)[:3]
    features = 2 if state["_modules"][3].endswith("_v2") else 1
    arguments = layers, temperature, features, "sensible" if pruned else "legal"
    return _agents("network.bot:NetworkBot"), (name, rules, state["_seed"], *arguments), chance


def _user_bot(old: _Old) -> tuple[Any, ...]:
    state = old.state
    arguments = state["name"], state["rules"], state["_seed"], state["_source"]
    return _agents("user_bot:UserBot"), arguments, {k: state[k] for k in ("_own", "_seated")}


def _policy_bot(old: _Old) -> tuple[Any, ...]:
    state, entry = old.state, _agents("policy.recurrent:_Entry")
    kept = state["_states"].state["_older"] | state["_states"].state["_recent"]
    memory = _agents("policy.recurrent:RecurrentStates")(state["policy"].state["state_size"])
    for key, (move, before, after) in ((key, kept[key].arguments) for key in kept):
        memory._fresh[key] = entry(0, move, b"", before, after)
    arguments = state["name"], state["rules"], state["_seed"], state["policy"]
    return _agents("policy:PolicyBot"), arguments, {"_calls": state["_calls"], "_states": memory}


def _onnx_network(old: _Old) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{old.state['__name__']}.onnx")
        path.write_bytes(old.state["content"])
        return _as_it_is(_agents("policy.onnx:OnnxNetwork")(path))


def _as_it_is(value: Any) -> tuple[Any, ...]:
    return operator.getitem, ([value], 0)


def _agents(name: str) -> Any:
    return pkgutil.resolve_name(f"agents.{name}")


_UPGRADES: dict[str, Callable[[_Old], tuple[Any, ...]]] = {
    "Rules": lambda old: _rules_of(old).__reduce__(),
    "_from_bytes": lambda old: _states_of(old).__reduce__(),
    "raw_env": _aec,
    "ParallelCardEnv": _parallel,
    "Batch": _batch,
    "Seat": _seat,
    "Learners": _learners,
    "SingleAgentBatch": _learners,
    "LearnerEnv": _learner_env("gym", "gym:LearnerEnv"),
    "LearnerVectorEnv": _learner_env("vector", "gym:LearnerVectorEnv"),
    "LearnerVecEnv": _learner_env("sb3", "sb3:LearnerVecEnv"),
    "CompiledBot": _compiled_bot,
    "NetworkBot": _compiled_bot,
    "UserBot": _user_bot,
    "PolicyBot": _policy_bot,
    "Policy": lambda old: (_agents("policy:Policy"), tuple(old.state.values())),
    "TorchModule": lambda old: _as_it_is(old.state["module"]),
    "OnnxNetwork": _onnx_network,
    "MaskableActor": lambda old: (
        object.__new__,
        (_agents("policy.sb3:MaskableActor"),),
        old.state,
    ),
}


def upgraded(content: bytes) -> bytes:
    """Of a file with one pickle, or with several in a row."""
    if reduced.__module__.encode() in content:
        return content
    dumps = cloudpickle.dumps if b"cloudpickle" in content else pickle.dumps
    file, new = io.BytesIO(content), list[bytes]()
    while not new or file.tell() < len(content):
        new.append(dumps(_Unpickler(file).load()))
        pickle.loads(new[-1])  # what is written opens
    return b"".join(new)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        "python -m cardtable.upgrade", description=__doc__.splitlines()[0]
    )
    parser.add_argument("old", type=Path, help="a pickle that you trust")
    parser.add_argument("new", type=Path, help="the file to write")
    paths = parser.parse_args(None if arguments is None else list(map(str, arguments)))
    try:
        atomic_write(paths.new, upgraded(paths.old.read_bytes()))
    except Exception as error:  # a pickle can fail in any way
        cause = error if type(error) is ValueError else f"{type(error).__name__}: {error}"
        sys.exit(f"{paths.old}: cannot be upgraded: {cause}")


if __name__ == "__main__":
    main()
