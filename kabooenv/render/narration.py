"""What happened in one step of Kaboo, told from the scenes before and after it."""

from collections.abc import Iterator

from cardtable.render.english import listed, spelled
from cardtable.render.story import Aside
from kabooenv.options import Rules
from kabooenv.render.text import (
    Scene,
    Slot,
    card_in,
    card_name,
    slot_and_card,
    slot_name,
    slot_named,
    total,
)

_PASSES = {
    "tap": Aside("did not tap"),
    "tap_again": Aside("stopped tapping"),
    "give": "gave no card",
    "king_swap": "left the two cards where they were",
}


def single_round(rules: Rules) -> Rules | None:
    return rules.replace(rounds=1) if rules.rounds > 1 else None


def narrate_deal(scene: Scene) -> Iterator[str]:
    hand = scene.rules.hand_size
    shown, dealt = range(hand - hand // 2, hand), f"{spelled(hand).title()} cards each were"
    if scene.rules.rounds > 1:
        dealt = f"Round {scene.view.round + 1} was"
    if scene.referee:
        slots = f"slot{'s' * (len(shown) > 1)} {listed(map(str, shown))}"
        yield f"{dealt} dealt, and everyone looked at their {slots}."
    else:
        seen = listed(slot_and_card(scene, (0, slot)) for slot in shown)
        yield f"{dealt} dealt, and {scene.name(0)} looked at {seen}."


def narrate(before: Scene, after: Scene) -> Iterator[str]:
    was, now = before.view, after.view
    if was.asked is None:  # from the showdown of a round of a match
        yield from _end_of_match(after) if now.asked is None else narrate_deal(after)
        return
    action = now.recent[-1].action
    deed = _deed(before, after, was.asked, action)
    yield type(deed)(f"{before.subject(was.asked)} {deed}.")  # an aside stays one
    if action != "take" and len(now.discards) < len(was.discards):
        yield "That draw was from a new pile, shuffled from the discards."
    if was.caller is None and now.caller is not None:
        if now.auto_called:
            yield f"{after.subject(now.caller)} had no cards left, which calls KABOO."
        yield "Everyone else has one last turn."
    if now.asked is None:
        yield from _showdown(after)


def _deed(before: Scene, after: Scene, actor: int, action: str) -> str:
    was, now = before.view, after.view
    if slot := slot_named(before, actor, action):
        return _slot_deed(before, after, actor, slot)
    if action == "pass":
        return _PASSES.get(was.question, "did not use the effect")
    if action == "discard" and was.held_was_taken:
        return f"put {card_name(was.held)} back on the discards"
    return {
        "draw": f"drew {card_name(now.held)}",
        "take": f"took {card_name(now.held)} from the discards",
        "kaboo": "called KABOO",
        "counter": "countered the call",
        "discard": f"discarded {card_name(now.discards[-1] if now.discards else None)}",
        "swap": f"swapped {listed(slot_and_card(before, slot) for slot in was.named)}",
    }[action]


def _slot_deed(before: Scene, after: Scene, actor: int, slot: Slot) -> str:
    was, name = before.view, slot_name(before, slot)
    first = was.named[0] if was.named else slot
    match was.question:
        case "place":
            thrown = card_name(after.view.discards[-1])
            return f"put {card_name(was.held, 'the card')} in {name} and discarded {thrown}"
        case "peek_own" | "peek_other":
            return f"looked at {slot_and_card(after, slot)}"
        case "jack_first" | "queen_own" | "king_first":
            return Aside(f"picked {slot_and_card(before, slot)}")
        case "jack_second":
            return f"swapped {slot_and_card(before, first)} and {slot_and_card(before, slot)}"
        case "queen_other":
            received = card_name(card_in(after, first), "the card received")
            return f"swapped {slot_and_card(before, first)} for {name} and looked at {received}"
        case "king_second":
            return f"looked at {slot_and_card(after, first)} and {slot_and_card(after, slot)}"
        case "give":
            return f"gave {slot_and_card(before, slot)} into {slot_name(before, first)}"
        case _:
            return _tap(before, after, actor, slot)


def _tap(before: Scene, after: Scene, tapper: int, slot: Slot) -> str:
    was, now = before.view, after.view
    if card_in(after, slot) is None:
        return f"tapped {slot_name(after, slot)} ({card_name(now.discards[-1])}): a match"
    missed = f"tapped {slot_and_card(after, slot)}: a miss, which cost"
    if fine := now.fines[tapper] - was.fines[tapper]:
        return f"{missed} a fine of {fine}"
    return f"{missed} a card into {slot_and_card(after, (tapper, was.slots[tapper].index(None)))}"


def _showdown(scene: Scene) -> Iterator[str]:
    view = scene.view
    totals = [total(scene, places) or 0 for places in range(scene.rules.num_players)]
    if view.caller is None:
        yield "The turn limit was reached."
    by_seat = (f"{scene.name(places)} {totals[places]}" for places in scene.in_seat_order)
    yield f"The totals: {', '.join(by_seat)}."
    lost_call = view.caller is not None and view.caller not in view.winners
    if lost_call and totals[view.caller or 0] <= totals[view.winners[0]]:
        yield "The call was false, so the caller could not win."
    yield f"{scene.subjects(view.winners)} won{' the round' * (scene.rules.rounds > 1)}."


def _end_of_match(scene: Scene) -> Iterator[str]:
    points = (f"{scene.name(places)} {scene.view.points[places]}" for places in scene.in_seat_order)
    yield f"The points: {', '.join(points)}."
    yield f"{scene.subjects(scene.view.winners)} won the match."
