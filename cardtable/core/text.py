"""Text from users, made safe to show."""

import re
import reprlib

_LONGEST = 80
_SHORT = reprlib.Repr()
_SHORT.maxlevel = 2
_SHORT.maxstring = _SHORT.maxother = _SHORT.maxlong = _LONGEST

_UNSAFE = re.compile(
    r"(\U0001f3f4[\U000e0030-\U000e007a]{3,7}\U000e007f)"  # but a region's flag is spelt in tags
    r"|[\x00-\x1f\x7f-\x9f\u2028\u2029"  # controls and line breaks
    r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u206f"  # changes of direction
    r"\ud800-\udfff\ufeff\ufff9-\ufffb\ufffe\uffff"  # not text
    r"\U000e0000-\U000e007f]"  # tags, which hide words
)


def printable(text: str) -> str:
    """`text` on one line, with all that a terminal would obey spelled out. Joiners stay."""
    return _UNSAFE.sub(lambda found: found[1] or ascii(found[0])[1:-1], text)


def short_repr(value: object) -> str:
    """The repr of a value that an error quotes: short, however large the value is."""
    try:
        text = _SHORT.repr(value)
    except ValueError:  # an int of more digits than Python will print
        text = f"an enormous {type(value).__name__}"
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 3]}..."
