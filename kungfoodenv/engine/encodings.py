"""Kung Food's other observations, by (`observation`, `memory`)."""

from cardtable.core.encoding import Encoding
from kungfoodenv.engine import float_observation as floats

ENCODINGS = {("float", "perfect"): Encoding(floats, floats.sections, floats.hide, floats.arguments)}
