"""Pickles that outlive the code which wrote them.

Each of our objects is pickled as a call of `restore`, with the name of its kind and public data.
So this module stays where it is, and a key of that data keeps its name and meaning.
"""

import pkgutil
from typing import Any, ClassVar, Self

FORMAT = 1
OUR_PACKAGES = ("cardtable", "kabooenv", "kungfoodenv", "agents")

_MAKERS = {  # by name, so that only what a pickle holds is imported
    "rules": "cardtable.core.registry:restore_rules",
    "states": "cardtable.core.state_array:StateArray.from_data",
    "observer": "cardtable.core.observer:Observer.from_data",
    "aec": "cardtable.envs.aec:CardEnv.from_data",
    "parallel": "cardtable.envs.parallel:ParallelCardEnv.from_data",
    "batch": "cardtable.envs.batch:Batch.from_data",
    "seat": "cardtable.envs.seat:Seat.from_data",
    "learners": "cardtable.envs.single_agent:SingleAgentBatch.from_data",
    "gym": "cardtable.envs.gym:LearnerEnv.from_data",
    "vector": "cardtable.envs.gym:LearnerVectorEnv.from_data",
    "sb3": "cardtable.envs.sb3:LearnerVecEnv.from_data",
    "bot": "agents.single_agent:restore_bot",
}


def restore(version: int, kind: str, data: dict[str, Any], subclass: Any = None) -> Any:
    if version > FORMAT:
        raise ValueError("this pickle is of a later release of cardtable: install that one")
    return (subclass.from_data if subclass else pkgutil.resolve_name(_MAKERS[kind]))(**data)


def reduced(kind: str, data: dict[str, Any], cls: type | None = None) -> tuple[Any, ...]:
    """For `__reduce__`. The class is named only if it is a user's."""
    is_users = cls and cls.__module__.partition(".")[0] not in OUR_PACKAGES
    return restore, (FORMAT, kind, data, *[cls] * bool(is_users))


class Pickled:
    """`from_data(**as_data())` rebuilds the attributes that the class lists.

    Any other is pickled as it is: plain public ones, a library's, and those that a user has added.
    """

    _kind: ClassVar[str] = ""
    _rebuilt: ClassVar[frozenset[str]] = frozenset()

    def __init_subclass__(cls, kind: str = "", rebuilds: str = "", **more: Any) -> None:
        super().__init_subclass__(**more)
        cls._kind, cls._rebuilt = kind or cls._kind, cls._rebuilt.union(rebuilds.split())

    def as_data(self) -> dict[str, Any]:
        raise NotImplementedError

    def __reduce__(self) -> tuple[Any, ...]:
        call = reduced(self._kind, self.as_data(), type(self))
        rest = {name: value for name, value in vars(self).items() if name not in self._rebuilt}
        return *call, rest or None

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin
