"""Finding a table in a file, however a spreadsheet or an editor saved it."""

import csv
import itertools
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass

DELIMITERS = ",;\t|"
TITLE_LINES = 100  # the header is looked for in this many lines that are not blank

_ENCODINGS = "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"
_WORKBOOKS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060\xad]|\x1a\\Z")
_FORMULA = re.compile(r"'*[=+\-@]")


@dataclass(frozen=True)
class Table:
    header: list[str]  # in lower case
    rows: dict[int, list[str]]  # by the number that a spreadsheet shows; none is blank


def decode(content: bytes) -> str:
    if content.startswith(_WORKBOOKS):
        raise ValueError("this is a workbook; save it as CSV")
    import chardet  # here, since the built-in deck needs none

    found = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)
    try:
        return content.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError:
        raise ValueError("this is not text in UTF-8, UTF-16 or Windows-1252") from None


def find_table(text: str, columns: Collection[str]) -> Table:
    """The table under the line that names the most of `columns`."""
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    lines = [f"{line}\n" for line in re.split(r"\r*\n|\r", text)]
    filled = (at for at, line in enumerate(lines) if line.strip(f"{DELIMITERS} \n"))
    candidates = itertools.product(itertools.islice(filled, TITLE_LINES), DELIMITERS)

    def header_at(at: int, delimiter: str) -> list[str]:
        cells = next(_reader(lines[at : at + 3], delimiter))  # a cell may span lines
        return [_tidy(cell).lower() for cell in cells]

    try:
        at, delimiter = max(
            candidates, key=lambda where: len({*header_at(*where)} & {*columns}), default=(0, ",")
        )
        header = header_at(at, delimiter)
        rows = dict(_rows(lines[at:], delimiter, at + 1, len(header)))
    except csv.Error as error:
        raise ValueError(f"this is not a CSV file: {error}") from None
    # Also drops a header that is repeated, as when two files are pasted together.
    return Table(header, {n: row for n, row in rows.items() if [*map(str.lower, row)] != header})


def _reader(lines: list[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _rows(
    lines: list[str], delimiter: str, first: int, width: int
) -> Iterator[tuple[int, list[str]]]:
    # A quote that is left open swallows the rows below it, so one more is put there to be missed.
    for number, cells in enumerate(_reader([*lines, delimiter * width], delimiter), first):
        if any("\n" in cell and cell.count(delimiter) >= width - 1 > 0 for cell in cells):
            raise ValueError(f'row {number}: a quotation mark (") is not closed')
        row = [_tidy(cell) for cell in cells]
        if any(row):
            yield number, row


def _tidy(cell: str) -> str:
    text = " ".join(cell.split())
    return text.removeprefix("'") if _FORMULA.match(text) else text


def as_text(cell: str) -> str:
    """`cell`, marked so that no spreadsheet runs it as a formula. Reading takes the mark off."""
    return f"'{cell}" if _FORMULA.match(cell) else cell
