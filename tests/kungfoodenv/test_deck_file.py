"""Users' decks, as spreadsheets and editors save them."""

import csv
import dataclasses
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kungfoodenv
from cardtable.core.text import printable
from kungfoodenv import kungfood_v0
from kungfoodenv.deck.cards import Deck, Kind
from kungfoodenv.deck_file import built_in_deck, parse_deck, read_deck, to_csv

CLEAN = """\
id,name,type,sound,count,value,resolve,opportunity,compatible,trigger,origin
go,Go,start,Woo,4,7,1,-3,,,mine
flip,Crêpe Flip,attack,Ka,3,8,-1,2,Ka Ro,,mine
knee,Knee,attack,Ro,2,5,0,0,,,mine
vow,Vow,path,,1,10,0,0,,blocked,mine
"""
DECK = Deck(
    (
        Kind("go", "Go", "start", "Woo", 4, 7, 1, -3, (), "", "mine"),
        Kind("flip", "Crêpe Flip", "attack", "Ka", 3, 8, -1, 2, ("Ka", "Ro"), "", "mine"),
        Kind("knee", "Knee", "attack", "Ro", 2, 5, 0, 0, (), "", "mine"),
        Kind("vow", "Vow", "path", "", 1, 10, 0, 0, (), "blocked", "mine"),
    )
)
ROWS = [line.split(",") for line in CLEAN.splitlines()]


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def with_cell(row, column, cell):
    rows = [list(cells) for cells in ROWS]
    rows[row - 1][ROWS[0].index(column)] = cell
    return saved(rows)


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(content):
        (tmp_path / "my.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_deck("my.csv")

    return read


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"], ids=repr)
@pytest.mark.parametrize("delimiter", ",;\t", ids=repr)
def test_delimiters_and_line_ends(read, delimiter, line_end):
    assert read(saved(ROWS, delimiter=delimiter, lineterminator=line_end)) == DECK


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_a_name_is_read_alike_in_every_encoding(read, encoding):
    western = ["É", "Ångström™", "€5 Ça ça", "Œuf “dur”", "½ Jalapeño"]
    for name in western + ["麻婆豆腐", "刀", "김치", "🍜", "🔥🔥🔥", "👩‍🍳"] * (
        encoding != "cp1252"
    ):
        assert read(CLEAN.replace("Crêpe Flip", name).encode(encoding)).by_id["flip"].name == name


SAME_DECK = {
    "a title": f'My "deck; by type, name and count\n\n{CLEAN}',
    "a delimiter line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": ",,,\n" + CLEAN.replace("\n", "\n\n,,,,,,,,,,\n"),
    "a repeated header": CLEAN.replace("knee,", f"{','.join(ROWS[0])}\nknee,"),
    "columns in another order": saved(row[::-1] for row in ROWS),
    "extra columns": saved(["", *row, "my\nnotes, if any"] for row in ROWS) + ",,,,,,,,,,,,a note",
    "trailing delimiters": CLEAN.replace("mine", "mine,,"),
    "quotes": saved(ROWS, quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "capitals": saved([row[0].upper(), row[1], *map(str.upper, row[2:])] for row in ROWS),
    "small letters": CLEAN.replace("Ka", "ka").replace("Woo", "woo"),
    "stray spaces": saved(
        [f" \u200b{cell.replace(' ', '  ')}\xa0" for cell in row] for row in ROWS
    ),
    "a decomposed accent": CLEAN.replace("ê", "e\u0302"),
    "no last line end": CLEAN.rstrip(),
    "an end-of-file mark": CLEAN + "\x1a",
    "an unquoted list": CLEAN.replace("Ka Ro", "Ka, Ro"),
    **{text: with_cell(3, "compatible", text) for text in ("Ka, Ro", "Ka;Ro", "Ka / Ro / Ka")},
    **{text: with_cell(3, "count", text) for text in ("3.0", "3,00", "+3", "03", "3E+00", "'+3")},
    **{text: with_cell(3, "resolve", text) for text in ("\u22121", "\u20131", "- 1", "-1.0")},
}


@pytest.mark.parametrize("variant", SAME_DECK)
def test_each_way_of_typing_gives_the_same_deck(read, variant):
    assert read(SAME_DECK[variant]) == DECK


def test_name_and_origin_are_optional(read):
    flip = read(saved([row[0], *row[2:-1]] for row in ROWS)).by_id["flip"]
    assert (flip.name, flip.origin, flip.value) == ("flip", "", 8)


@pytest.mark.parametrize(
    ("row", "column", "cell", "reason"),
    [
        (3, "id", "", "every card needs one"),
        (4, "id", "FLIP", "row 3 has the same id"),
        (3, "id", "a\x1b[2J", "no control characters"),
        (3, "id", "a\u202eb", "no control characters"),
        (3, "sound", "Ka\x07", "no control characters"),
        (3, "sound", "Hi Ya", "one word"),
        (3, "sound", "", "one word"),
        (3, "type", "atack", "start, attack, block, interrupt or path"),
        *((3, "count", cell, "from 1 to 100") for cell in ("0", "-1", "101")),
        *(
            (3, "value", cell, "a whole number from -100 to 100")
            for cell in ("", "2.5", "-101", "1,000", "1.000", "nan", "1e999", "1_0", "#DIV/0!")
        ),
        (3, "compatible", "Ka Woo", "no attack has the sound 'Woo'"),
        (2, "compatible", "Ka", "only an attack or a block"),
        (5, "trigger", "", "blocked, interrupted or rescued"),
        (3, "trigger", "start", "only a path card"),
    ],
)
def test_a_wrong_cell_is_refused_with_its_row_column_and_value(read, row, column, cell, reason):
    shown = repr(cell) if cell else "empty"
    where = re.escape(f"deck_file my.csv: row {row}, column {column}, is {shown}: ")
    with pytest.raises(ValueError, match=f"^{where}.*{reason}"):
        read(with_cell(row, column, cell))


def more_starts(kinds, count):
    return CLEAN + "".join(f"s{number},,start,,{count},1,0,0,,,\n" for number in range(kinds))


WRONG_FILES = {
    "there is no header row": "",
    "no header row; it must name id, type": CLEAN.partition("\n")[2],
    "the header row has no column value": CLEAN.replace("value", "damage"),
    "more than one column count": CLEAN.replace("origin", "Count"),
    "row 7, column value, is 'x'": "Title\n\n"
    + CLEAN.replace(",5,", ",x,").replace("go,", "\ngo,"),
    "row 5, column resolve, is empty": CLEAN[: CLEAN.rindex(",0,0")],
    "row 3 has 'mine' beyond the last column": CLEAN.replace("Crêpe Flip", "Flip, Crêpe"),
    "row 2: a quotation mark": CLEAN.replace("mine", '"mine', 1),
    "row 3: a quotation mark": CLEAN.replace("Crêpe", '"Crêpe').replace("Knee", 'Knee"'),
    "row 3, column name, is 'xxx.*at most 200 characters": with_cell(3, "name", "x" * 201),
    "a card of type start": CLEAN.replace("start", "interrupt"),
    "a card of type attack": CLEAN.replace("attack", "block"),
    "5 cards for each player, and this has 9": with_cell(2, "count", "3"),
    "row 102, column id, .*at most 100 kinds": more_starts(97, 1),
    "row 9, column count, .*more than the 250 cards": more_starts(3, 80) + "x,,start,,1,1,0,0,,,",
    "at most 1 MB": CLEAN + "\n" * 1_000_000,
    "not a CSV file": "x" * 500_000,
    "a workbook; save it as CSV": b"PK\x03\x04\x14\x00",
    "not text in UTF-8, UTF-16 or Windows-1252": b"\x89PNG\x8d\x90",
}


@pytest.mark.parametrize("message", WRONG_FILES)
def test_a_wrong_file_is_refused_with_the_cause(read, message):
    with pytest.raises(ValueError, match=f"^deck_file my.csv: .*{message}"):
        read(WRONG_FILES[message])


def test_a_deck_at_the_limits_is_read(read):
    assert len(read(more_starts(96, 1)).kinds) == 100
    assert len(read(more_starts(3, 80)).cards) == 250


@pytest.mark.parametrize("path", ["missing.csv", ".", "a\0b"], ids=repr)
def test_a_path_that_cannot_be_read_is_a_bad_option(path):
    with pytest.raises(ValueError, match=r"^deck_file .+: \w+"):
        kungfoodenv.env(deck_file=path)


def test_a_deck_made_in_python_is_checked_too():
    swollen = Deck((*DECK.kinds, dataclasses.replace(DECK.kinds[0], id="many", count=300)))
    with pytest.raises(ValueError, match="deck_file: row 6, column count, is '300'"):
        kungfoodenv.Rules(num_players=2, deck_file=swollen)


def test_the_built_in_deck_saved_another_way_gives_the_default_rules(read):
    read(to_csv(built_in_deck()).replace(",", ";").encode("utf-16"))
    assert kungfood_v0.Rules(deck_file="my.csv") == kungfood_v0.Rules()


def test_control_characters_in_a_name_are_spelled_out(read):
    assert read(with_cell(2, "name", "\x1b[2JGo\non")).kinds[0].name == r"\x1b[2JGo on"


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "'=1"])
def test_a_name_is_never_written_as_a_formula(name):
    deck = Deck((dataclasses.replace(DECK.kinds[0], name=name), *DECK.kinds[1:]))
    assert f"go,'{name}," in to_csv(deck)
    assert parse_deck(to_csv(deck), "text") == deck


@settings(max_examples=300)
@given(at=st.integers(0, len(CLEAN)), cut=st.integers(0, 5), typed=st.text(max_size=4))
def test_a_damaged_file_is_refused_on_one_line_or_is_a_deck_that_can_be_stored(at, cut, typed):
    try:
        deck = parse_deck(CLEAN[:at] + typed + CLEAN[at + cut :], "text")
    except ValueError as error:
        assert printable(str(error)) == str(error)  # noqa: PT017
    else:
        assert parse_deck(to_csv(deck), "text") == deck
