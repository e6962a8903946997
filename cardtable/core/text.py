"""Text from users, made safe to show."""

import reprlib

_LONGEST = 80
_SHORT = reprlib.Repr()
_SHORT.maxlevel = 2
_SHORT.maxstring = _SHORT.maxother = _SHORT.maxlong = _LONGEST


def printable(text: str) -> str:
    """`text` on one line, with control characters spelled out so that no terminal obeys them."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def short_repr(value: object) -> str:
    """The repr of a value that an error quotes: short, however large the value is."""
    try:
        text = _SHORT.repr(value)
    except ValueError:  # an int of more digits than Python will print
        text = f"an enormous {type(value).__name__}"
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 3]}..."
