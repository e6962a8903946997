"""A moment of Kung Food as a picture."""

import math
from collections import Counter

from cardtable.render import story, widgets
from cardtable.render.english import counted
from cardtable.render.fonts import fitted
from cardtable.render.shapes import Box, Path, Picture, Piece, Text, moved, reused, star
from cardtable.render.widgets import (
    CARD_GLOW,
    CARD_HEIGHT,
    CARD_WIDTH,
    CENTRE_Y,
    GOLD,
    INK,
    MIST,
    PAPER,
    Area,
    Tag,
)
from kungfoodenv.deck.cards import Kind
from kungfoodenv.options import Rules
from kungfoodenv.render import artwork
from kungfoodenv.render.text import Scene, full_bar, known_cards, role
from kungfoodenv.view import View

_CLOTH, _HURT = "#2f4458", "#ff6b5e"
_ROLES = {"attacker": "#ff8a7a", "target": "#8fc7ff", "interrupter": "#cdb0ff"}
_BAR_ROW = 24
_SMALLEST_FACE = 0.6  # below this scale a name cannot be read
_CHIP_ROWS, _NARROWEST_CHIP = 6, 110
_CHAIN = Area(610, CENTRE_Y, 600, CARD_HEIGHT)
_LONGEST_CHAIN = 11
_BURST_X = 995


def draw(picture: Picture, moment: story.Moment[View, Rules]) -> None:
    scene, view = moment.scene, moment.scene.view
    earlier = moment.before or scene
    widgets.table(picture, cloth=_CLOTH, rim="#6e2226")
    for places in scene.in_seat_order:
        area = widgets.mat(picture, scene, places, _tags(view, places), widest=1036)
        _draw_ki(picture, area, view.ki[places], earlier.view.ki[places], full_bar(scene))
        below = area._replace(y=area.y + _BAR_ROW / 2, height=area.height - _BAR_ROW)
        known = tuple(scene.rules.deck.by_id[card] for card in known_cards(scene, places))
        _draw_hand(picture, below, known, view.hand_sizes[places] - len(known))
    widgets.draw_pile(picture, 104, artwork.back(), view.pile_size, 0.82)
    top = [_face(scene, card) for card in view.discards[-3:]]
    widgets.discard_pile(picture, 218, top, len(view.discards), 0.82)
    picture.put(_CHAIN.x, _CHAIN.y, Box(0, 0, _CHAIN.width + 28, 164, 16, "#ffffff0e"))
    if view.attacker is not None and view.table:
        _draw_chain(picture, scene, lit=view.table != earlier.view.table)
        _draw_damage(picture, scene, view.damage, "damage", GOLD)
    elif earlier.view.table and earlier.view.target is not None:  # this step cleared the table
        _draw_chain(picture, earlier, lit=False)
        picture.put(_CHAIN.x, _CHAIN.y, Box(0, 0, _CHAIN.width + 28, 164, 16, _CLOTH + "50"))
        dealt = earlier.view.damage if earlier.view.question == "follow" else 0
        _draw_damage(picture, earlier, -dealt, "Ki", _HURT if dealt else MIST)
    else:
        _draw_emblem(picture)


@reused
def _draw_emblem(picture: Picture) -> None:
    picture.put(_CHAIN.x, _CHAIN.y, *artwork.emblem("start", 0, 0, 2.8, "#ffffff1c"))


def _face(scene: Scene, card: str) -> Piece:
    return artwork.face(scene.rules.deck.by_id[card])


def _tags(view: View, places: int) -> list[Tag]:
    part, charges = role(view, places), view.charges[places]
    tags = [Tag(part.upper(), _ROLES[part])] if part and view.asked is not None else []
    tags += [Tag("OUT", _HURT)] * (view.ki[places] <= 0)
    tags += [Tag(f"bid {view.bids[places]}")] * bool(view.mover is None and view.bids[places])
    return tags + [Tag(f"⚡{charges}", GOLD)] * bool(charges)


@reused
def _draw_ki(picture: Picture, area: Area, ki: int, earlier: int, full: int) -> None:
    """A bar, on which what was just lost shows in red."""
    length = area.width - 66

    def bar(amount: int, colour: str) -> list[Box]:
        width = max(10, round(length * min(1, amount / full)))
        return [Box(width / 2, 0, width, 10, 5, colour)] * (amount > 0)

    colour = "#7fd98a" if ki > full / 3 else "#ffb454"
    picture.put(
        area.left + 2,
        area.top + 8,
        *bar(full, "#00000066"),
        *bar(earlier * (earlier > ki), _HURT),
        *bar(ki, colour),
        fitted(area.width - 4, 0, f"{ki} Ki", 15, PAPER, 58, "bold", "end"),
    )


@reused
def _draw_hand(picture: Picture, area: Area, known: tuple[Kind, ...], hidden: int) -> None:
    """Known cards lie side by side, as faces or as chips. The others lie in a fan."""
    if hidden:
        width = area.width * (0.48 if known else 1)
        label = f"{hidden} unseen" if known else counted(hidden, "card")
        _draw_backs(picture, area._replace(x=area.left + width / 2, width=width), hidden, label)
        area = area._replace(x=area.x + width / 2, width=area.width - width)
    if not known:
        return
    scale = min(area.height / (CARD_HEIGHT + 4), area.width / (len(known) * (CARD_WIDTH + 6)))
    if scale < _SMALLEST_FACE:
        _draw_chips(picture, area, known)
        return
    for at, kind in enumerate(known):
        x = area.x + (at - (len(known) - 1) / 2) * (CARD_WIDTH + 6) * scale
        picture.put(x, area.y, *artwork.face(kind), scale=scale)


def _draw_backs(picture: Picture, area: Area, count: int, label: str) -> None:
    drawn = min(count, 16, int(area.width - 90) // 6)
    step = min(34, (area.width - 90) / drawn)
    for at in range(drawn):
        offset = (2 * at + 1 - drawn) / max(drawn, 6)  # within 1 of the middle
        x, y = area.x + (at - (drawn - 1) / 2) * step, area.y - 6 + 8 * offset**2
        picture.put(x, y, *artwork.back(), scale=0.64, angle=round(11 * offset))
    picture.put(area.x, area.y + 44, *widgets.pill(label, INK, PAPER))


def _draw_chips(picture: Picture, area: Area, cards: tuple[Kind, ...]) -> None:
    copies = list(Counter(cards).items())
    columns = min(max(1, int(area.width // _NARROWEST_CHIP)), math.ceil(len(copies) / 4))
    rows = min(_CHIP_ROWS, math.ceil(len(copies) / columns))
    width, height = min(190, area.width // columns), min(25, area.height // rows)
    shown = copies if len(copies) <= rows * columns else copies[: rows * columns - 1]
    chips = [artwork.chip(kind, count, width - 4, height - 3) for kind, count in shown]
    if more := sum(count for _, count in copies[len(shown) :]):
        chips.append((Text(0, 0, f"and {more} more", 12, PAPER),))
    for at, chip in enumerate(chips):
        column, row = divmod(at, rows)
        x = area.x + (column - (columns - 1) / 2) * width
        picture.put(x, area.y + (row - (rows - 1) / 2) * height, *chip)


def _draw_chain(picture: Picture, scene: Scene, lit: bool) -> None:
    view = scene.view
    cards = view.table[-_LONGEST_CHAIN:]
    step = min(CARD_WIDTH + 14, (_CHAIN.width - CARD_WIDTH) / max(1, len(cards) - 1))
    xs = [_CHAIN.left + CARD_WIDTH / 2 + at * step for at in range(len(cards))]
    picture.put(xs[0], _CHAIN.y, Path(((0, 0), (round(xs[-1] - xs[0]), 0)), GOLD, 4))
    for x, card in zip(xs, cards, strict=True):
        glow = CARD_GLOW if lit and x == xs[-1] else ()
        picture.put(x, _CHAIN.y, *glow, *_face(scene, card))
    if earlier := len(view.table) - len(cards):
        picture.put(xs[0], _CHAIN.y + 76, *widgets.pill(f"{earlier} earlier", MIST))
    if view.unblockable:
        picture.put(xs[-1], _CHAIN.y - 76, *widgets.pill("⚡UNBLOCKABLE", GOLD))


def _draw_damage(picture: Picture, scene: Scene, amount: int, unit: str, colour: str) -> None:
    """A burst with a number, and under it who is hitting whom."""
    _draw_burst(picture, amount, unit, colour)
    y = CENTRE_Y + 66
    arrow = Path(((-11, 0), (11, 0), (5, -6), (11, 0), (5, 6)), PAPER, 2.5)
    picture.put(_BURST_X, y, arrow)
    for side, places in ((-1, scene.view.attacker), (1, scene.view.target)):
        picture.put(_BURST_X + 32 * side, y, *widgets.badge(scene, places or 0))


@reused
def _draw_burst(picture: Picture, amount: int, unit: str, colour: str) -> None:
    picture.put(
        _BURST_X,
        CENTRE_Y - 16,
        Path(moved(star(13, 62, 46), 0, 3), "#00000040"),
        Path(moved(star(13, 60, 45)), colour),
        fitted(0, -7, str(amount), 34, INK, 72, "bold"),
        Text(0, 20, unit, 12, INK, "bold"),
    )
