"""Kaboo's other observations, by (`observation`, `memory`)."""

from typing import Any

from cardtable.core.encoding import Encoding
from kabooenv.engine import float_memory, float_observation, float_table, memory


def _from_memory(module: Any, hide: Any, all_known: bool) -> Encoding:
    return Encoding(module, module.sections, hide, lambda setup: (all_known,))


ENCODINGS = {
    ("float", "perfect"): Encoding(
        float_observation, float_observation.sections, float_table.hide, writes_all=True
    ),
    ("raw", "faces"): _from_memory(memory, memory.hide, all_known=True),
    ("raw", "none"): _from_memory(memory, memory.hide, all_known=False),
    ("float", "faces"): _from_memory(float_memory, float_table.hide, all_known=True),
    ("float", "none"): _from_memory(float_memory, float_table.hide, all_known=False),
}
