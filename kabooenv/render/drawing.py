"""A moment of Kaboo as a picture."""

import functools
import math
from collections.abc import Iterator

from cardtable.render import story, widgets
from cardtable.render.english import SEAT_LETTERS, counted
from cardtable.render.fonts import fitted, wrapped
from cardtable.render.shapes import Box, Path, Picture, Point, curve, disc, moved, reused
from cardtable.render.widgets import (
    CARD_GLOW,
    CARD_HEIGHT,
    CARD_WIDTH,
    CENTRE_X,
    CENTRE_Y,
    GOLD,
    INK,
    NO_CARD,
    PAPER,
    SEAT_COLOURS,
    Area,
    Tag,
)
from kabooenv.options import Rules
from kabooenv.render import artwork
from kabooenv.render.text import (
    Scene,
    Slot,
    effect_of_discarding,
    slot_named,
    slots_in_use,
    total,
)
from kabooenv.view import View

_CELL_WIDTH, _CELL_HEIGHT = CARD_WIDTH + 16, CARD_HEIGHT + 26  # with room for a label and dots
_PILE_SCALE = 0.92
_MOVES_CARDS = ("jack_second", "queen_other", "king_swap", "give")


def draw(picture: Picture, moment: story.Moment[View, Rules]) -> None:
    scene, touched = moment.scene, _touched(moment)
    widgets.table(picture, cloth="#1d6552", rim="#5a3b28")
    spots = {}
    for places in scene.in_seat_order:
        area = widgets.mat(picture, scene, places, _tags(scene, places), widest=620)
        cards = scene.view.slots[places][: slots_in_use(scene, places)]
        spots[places] = _grid(area, len(cards))[1]
        lit = tuple(index for holder, index in touched if holder == places)
        seen_by = scene.view.seen_by[places] if scene.view.asked is not None else None
        viewer = scene.seat, scene.rules.num_players
        _draw_hand(picture, area, scene.seat_at(places), cards, lit, seen_by, *viewer)
    _draw_middle(picture, scene)
    ends = [spots[places][index] for places, index in touched if index < len(spots[places])]
    if len(ends) == 2 and scene.view.recent[-1].question in _MOVES_CARDS:
        _draw_link(picture, *ends)


def _touched(moment: story.Moment[View, Rules]) -> list[Slot]:
    """The slots that the last action was about."""
    before = moment.before
    if before is None or before.view.asked is None:
        return []
    action = moment.scene.view.recent[-1].action
    slot = slot_named(before, before.view.asked, action)
    return [] if action == "pass" else [*before.view.named, *([slot] if slot else [])]


def _tags(scene: Scene, places: int) -> list[Tag]:
    view, known = scene.view, total(scene, places)
    fines, is_match = view.fines[places], scene.rules.rounds > 1
    tags = (
        places == view.caller and Tag("KABOO", "#ff8a7a"),
        places in view.countered and Tag("COUNTER", "#ffb86b"),
        known is not None and Tag(f"total {known}", PAPER),
        fines > 0 and Tag(f"fines {fines}"),
        is_match and Tag(counted(view.points[places], "pt")),
    )
    return [tag for tag in tags if isinstance(tag, Tag)]


@functools.cache
def _grid(area: Area, count: int) -> tuple[float, list[Point]]:
    """The scale and the centres of that many cards, in one row or two: whichever is larger."""

    def scale_in(rows: int) -> float:
        across = area.width / (math.ceil(count / rows) * _CELL_WIDTH)
        return min(across, area.height / (rows * _CELL_HEIGHT))

    rows = max((1, 2), key=scale_in)
    scale, columns = scale_in(rows), math.ceil(count / rows)
    cells = (divmod(index, columns) for index in range(count))
    return scale, [
        (
            area.x + (column - (columns - 1) / 2) * _CELL_WIDTH * scale,
            area.y + (row - (rows - 1) / 2) * _CELL_HEIGHT * scale - 2,
        )
        for row, column in cells
    ]


@reused
def _draw_hand(
    picture: Picture,
    area: Area,
    seat: int,
    cards: tuple[str | None, ...],
    lit: tuple[int, ...],
    seen_by: tuple[tuple[int, ...], ...] | None,
    viewer: int,
    players: int,
) -> None:
    scale, spots = _grid(area, len(cards))
    for index, (code, spot) in enumerate(zip(cards, spots, strict=True)):
        seats = sorted((viewer + places) % players for places in seen_by[index]) if seen_by else []
        everyone = len(seats) == players > 2
        colours = [PAPER] if everyone else [SEAT_COLOURS[other] for other in seats]
        name = f"{SEAT_LETTERS[seat]}{index}"
        _draw_slot(picture, code, name, colours, spot, scale, index in lit)


def _draw_slot(
    picture: Picture,
    code: str | None,
    name: str,
    colours: list[str],
    centre: Point,
    scale: float,
    lit: bool,
) -> None:
    x, y = centre
    if code is None:
        outline = NO_CARD[0]._replace(colour=GOLD, stroke=4) if lit else NO_CARD[0]
        picture.put(x, y, outline, scale=scale)
    else:
        picture.put(x, y, *(CARD_GLOW if lit else ()), *artwork.card(code), scale=scale)
    half_height, small = CARD_HEIGHT * scale / 2, min(1, 0.35 + scale)
    picture.put(x, y + half_height + 2, *widgets.pill(name, INK, PAPER), scale=small * 0.9)
    if colours:
        picture.put(x, y - half_height, *_dots(colours, CARD_WIDTH * scale / small), scale=small)


def _dots(colours: list[str], room: float) -> Iterator[Box]:
    """Who has seen a card: a dot for each seat, or a white one for everyone."""
    gap = min(11, room / len(colours))
    for at, colour in enumerate(colours):
        x = (at - (len(colours) - 1) / 2) * gap
        yield from (disc(x, 0, 5.5, INK), disc(x, 0, 4, colour))


def _draw_middle(picture: Picture, scene: Scene) -> None:
    view = scene.view
    widgets.draw_pile(picture, CENTRE_X - 140, artwork.card("?"), view.pile_size, _PILE_SCALE)
    top = [artwork.card(code) for code in view.discards[-3:]]
    widgets.discard_pile(picture, CENTRE_X, top, len(view.discards), _PILE_SCALE)
    x, y = CENTRE_X + 140, CENTRE_Y - 10
    if view.held is None:
        picture.put(x, y, *NO_CARD, scale=_PILE_SCALE)
        widgets.label(picture, x, "in hand")
        return
    picture.put(x, y, *CARD_GLOW, *artwork.card(view.held), scale=_PILE_SCALE)
    picture.put(x + 44, y - 62, *widgets.badge(scene, view.mover))
    widgets.label(picture, x, "taken" if view.held_was_taken else "drawn")
    if effect := effect_of_discarding(scene):
        lines = wrapped(f"If discarded: {effect}.", 15, 230, 3)
        for at, line in enumerate(lines):
            text = fitted(0, 0, line, 15, PAPER + "d0", 230, align="start")
            picture.put(x + 76, y + 22 * (at - (len(lines) - 1) / 2), text)


def _draw_link(picture: Picture, start: Point, end: Point) -> None:
    """A bow between two slots whose cards moved."""
    across, down = end[0] - start[0], end[1] - start[1]
    bow = curve((0, 0), (across / 2 + down / 5, down / 2 - abs(across) / 6), (across, down))
    line = moved(bow)
    ends = (
        disc(x, y, radius, colour)
        for x, y in (line[0], line[-1])
        for radius, colour in ((8, INK), (6, GOLD))
    )
    picture.put(*start, Path(line, INK + "a0", 7), Path(line, GOLD, 3.5), *ends)
