"""A scene of Kaboo in words: the table, the question and the choices."""

import dataclasses
from typing import TypeAlias

import numpy as np

from cardtable.compiler import Array
from cardtable.render import story
from cardtable.render.english import Choice, columns, counted
from kabooenv.engine.cards import CODES, VALUE
from kabooenv.engine.observation import SlotColumn
from kabooenv.engine.scoring import LOST_CALL, total_of
from kabooenv.options import Rules
from kabooenv.view import UNSEEN, View

Scene: TypeAlias = story.Scene[View, Rules]
Slot: TypeAlias = tuple[int, int]  # places from the viewer, and the slot there

_SUITS = dict(zip("SHDC", "♠♥♦♣", strict=True))
EFFECTS = {
    **dict.fromkeys("78", "look at an own card"),
    **dict.fromkeys("9T", "look at another player's card"),
    "J": "swap any two cards unseen",
    "Q": "swap an own card for another player's",
    "K": "look at any two cards and maybe swap them",
}
_QUESTIONS = {
    "start": "to start a turn",
    "place": "where to put {held}",
    "peek_own": "which own card to look at",
    "peek_other": "which card of another player to look at",
    "jack_first": "for the first of two cards to swap unseen",
    "jack_second": "which card to swap with {first}",
    "queen_own": "which own card to swap for another player's",
    "queen_other": "which card to take for {first}",
    "king_first": "for the first of two cards to look at, and maybe swap",
    "king_second": "which card to look at with {first}",
    "king_swap": "whether to swap {first} and {second}",
    "tap": "whether to tap a card of the same rank as {top}",
    "give": "which own card to give into {first}",
    "tap_again": "whether to tap another card of the same rank as {top}",
}
_SLOT_CHOICES = {
    "place": "put it in the place of {card}",
    "peek_own": "look at {card}",
    "peek_other": "look at {card}",
    "jack_first": "swap {card}",
    "jack_second": "swap it with {card}",
    "queen_own": "give away {card}",
    "queen_other": "take {card}",
    "king_first": "look at {card}",
    "king_second": "look at {card}",
    "tap": "tap {card}",
    "give": "give {card}",
    "tap_again": "tap {card}",
}
_PASSES = {
    "king_swap": "leave them where they are",
    "tap": "tap nothing",
    "give": "give nothing",
    "tap_again": "stop tapping",
}


def rank_name(code: str) -> str:
    return "10" if code[0] == "T" else code[0]


def card_name(code: str | None, unseen: str = "a card") -> str:
    if code is None or code == UNSEEN:
        return unseen
    return "Joker" if code[0] == "X" else rank_name(code) + _SUITS[code[1]]


def card_in(scene: Scene, slot: Slot) -> str | None:
    return scene.view.slots[slot[0]][slot[1]]


def slot_name(scene: Scene, slot: Slot) -> str:
    return f"{scene.letter(slot[0])}{slot[1]}"


def slot_and_card(scene: Scene, slot: Slot) -> str:
    card = card_name(card_in(scene, slot), unseen="")
    return slot_name(scene, slot) + (card and f" ({card})")


def slot_named(scene: Scene, actor: int, action: str) -> Slot | None:
    """The slot that an action names, if any, when it is played that many places to the left."""
    if not action.startswith("slot:"):
        return None
    places, slot = map(int, action.split(":")[1:])
    return (actor + places) % scene.rules.num_players, slot


def slots_in_use(scene: Scene, places: int) -> int:
    filled = [slot for slot, card in enumerate(scene.view.slots[places]) if card]
    return max(scene.rules.hand_size, max(filled, default=0) + 1)


def total(scene: Scene, places: int) -> int | None:
    """K12, if the viewer knows all of that seat's cards."""
    cards = [card for card in scene.view.slots[places] if card]
    if UNSEEN in cards:
        return None
    faces = np.array([CODES.index(card) for card in cards], np.int8)
    return int(total_of(faces, scene.rules.pairs)) + scene.view.fines[places]


def status(scene: Scene) -> str:
    view, rounds = scene.view, scene.rules.rounds
    limit = f" of {scene.rules.turn_limit}" if view.caller is None else ", last turns"
    stage = f"turn {view.turn + 1}{limit}"
    if view.asked is None:
        stage = f"over after {counted(view.turn, 'turn')}"
    return f"round {view.round + 1} of {rounds}, {stage}" if rounds > 1 else stage


def table(scene: Scene) -> list[str]:
    view = scene.view
    width = max(slots_in_use(scene, places) for places in scene.in_seat_order)
    rows = [["", "", *(f"{slot:<3}" for slot in range(width)), ""]]
    for places in scene.in_seat_order:
        cards = [card_name(card, "??") if card else "·" for card in view.slots[places][:width]]
        marker = ">" if places == view.asked else " "
        seat = f"{marker} {scene.letter(places)}"
        rows.append([seat, scene.name(places), *cards, ", ".join(_notes(scene, places))])
    piles = f"  Draw pile {view.pile_size}, discards {len(view.discards)}"
    if view.discards:
        piles += f" with {card_name(view.discards[-1])} on top"
    if view.held:
        piles += f"; {card_name(view.held)} in {scene.possessive(view.mover)} hand"
    return [*columns(rows), "", piles]


def _notes(scene: Scene, places: int) -> list[str]:
    view, known = scene.view, total(scene, places)
    notes = {
        f"total {known}": known is not None,
        f"fines {view.fines[places]}": view.fines[places] > 0,
        "called KABOO": places == view.caller,
        "countered": places in view.countered,
        counted(view.points[places], "point"): scene.rules.rounds > 1 or view.asked is None,
        "winner": places in view.winners,
    }
    return [note for note, applies in notes.items() if applies]


def question(scene: Scene) -> str:
    view = scene.view
    first, second, *_ = (*(slot_and_card(scene, slot) for slot in view.named), "", "")
    top = card_name(view.discards[-1]) if view.discards else ""
    held = card_name(view.held, "the card")
    return _QUESTIONS[view.question].format(first=first, second=second, top=top, held=held)


def choice(scene: Scene, action: str) -> Choice:
    slot = slot_named(scene, 0, action)
    if slot is None:
        return Choice(_plain_choice(scene, action), action)
    view, card = scene.view, card_in(scene, slot)
    owner = scene.possessive(slot[0])
    # From memory, whether the player once saw this card is for the player to know.
    hidden = "unseen card" if scene.remembers else "face-down card"
    words = _SLOT_CHOICES[view.question].format(card=f"{owner} {card_name(card, hidden)}")
    if view.question in ("tap", "tap_again"):
        if card is None or card == UNSEEN:
            words += ": a guess" * scene.remembers
        elif card[0] == view.discards[-1][0]:
            words += ": a match!"
        else:
            words = "tap a card that does not match, at a penalty"
    return Choice(words, slot_name(scene, slot))


def _plain_choice(scene: Scene, action: str) -> str:
    view = scene.view
    if action == "take":
        top = view.discards[-1]
        return f"take {card_name(top)} from the discards; it counts {VALUE[CODES.index(top)]}"
    if action == "discard":
        if view.held_was_taken and scene.rules.put_back == "plain":
            return "put it back, which ends your turn"
        effect = effect_of_discarding(scene)
        return f"discard it, and then {effect}" if effect else "discard it"
    return {
        "draw": "draw a card from the pile",
        "kaboo": "call KABOO: the others have one more turn, then the cards are shown",
        "counter": f"counter the call and keep your cards; {LOST_CALL} more points if you lose",
        "swap": "swap them",
        "pass": _PASSES.get(view.question, "do without the effect"),
    }[action]


def effect_of_discarding(scene: Scene) -> str | None:
    """K8 and K9: what the held card would allow."""
    view = scene.view
    if view.held is None or (view.held_was_taken and scene.rules.put_back != "effect"):
        return None
    return EFFECTS.get(view.held[0])


def is_tedious(scene: Scene) -> bool:
    """Whether the viewer is asked to tap, and knows of no match."""
    view = scene.view
    if view.question not in ("tap", "tap_again"):
        return False
    protected = view.caller if scene.rules.protect_caller and view.caller != 0 else None
    hands = (hand for places, hand in enumerate(view.slots) if places != protected)
    return not any(card and card[0] == view.discards[-1][0] for hand in hands for card in hand)


def forget(view: View, slots: Array | None) -> View:
    """K20: with only the faces in the observation's `slots`. With None, not even the held card."""

    def face(places: int, slot: int, code: str | None) -> str | None:
        is_shown = slots is not None and slots[places, slot, SlotColumn.RANK]
        return code if is_shown or code is None else UNSEEN

    faces = tuple(
        tuple(face(places, slot, code) for slot, code in enumerate(hand))
        for places, hand in enumerate(view.slots)
    )
    held = view.held and UNSEEN if slots is None else view.held
    return dataclasses.replace(view, slots=faces, held=held)
