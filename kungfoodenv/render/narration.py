"""What happened in one step of Kung Food, told from the scenes before and after it."""

from collections import Counter
from collections.abc import Iterator

from cardtable.render.english import shown_name
from cardtable.render.story import Aside
from kungfoodenv.deck.cards import Kind
from kungfoodenv.options import Rules
from kungfoodenv.render.text import Scene, card_names, kind_played, known_cards, name_of

_PASSES = {
    "bid": Aside("did not bid"),
    "turn": "rested",
    "say": "said nothing, so the fight was off",
    "interrupt": Aside("did not interrupt"),
    "answer": "had no answer to the block",
    "counter": "had no counter, so the two glared and the fight was over",
    "humility": Aside("played no path card"),
    "advantage": Aside("played no path card"),
}


def single_round(rules: Rules) -> None:
    """A game has no rounds."""


def narrate_deal(scene: Scene) -> Iterator[str]:
    yield f"Everyone got five cards and {scene.rules.starting_ki} Ki."


def narrate(before: Scene, after: Scene) -> Iterator[str]:
    was, now = before.view, after.view
    actor, _, action = now.recent[-1]
    deed = _deed(before, after, actor, action)
    yield type(deed)(f"{before.subject(actor)} {deed}.")  # an aside stays one
    yield from _draws_and_gifts(before, after, actor, kind_played(before, action))
    if was.mover is None and now.mover is not None:
        tied = now.bids.count(now.bids[now.mover]) > 1
        yield f"{after.subject(now.mover)} got the first turn{', by lot' * tied}."
    if now.asked is None:
        fallen = [places for places, ki in enumerate(now.ki) if ki <= 0]
        yield f"{after.subjects(fallen)} dropped." if fallen else "The turn limit was reached."
        yield _result(after, knockout=bool(fallen))


def _result(scene: Scene, knockout: bool) -> str:
    view = scene.view
    if view.winners:
        won = "won" if len(view.winners) == 1 else "shared the win"
        return f"{scene.subjects(view.winners)} {won} with {max(view.ki)} Ki."
    if not knockout:
        return "With no knockout, nobody won."
    tied = [places for places, ki in enumerate(view.ki) if ki == max(view.ki)]
    return f"{scene.subjects(tied)} tied with {max(view.ki)} Ki, so nobody won."


def _deed(before: Scene, after: Scene, actor: int, action: str) -> str:
    was, now = before.view, after.view
    verb, _, what = action.partition(":")
    if kind := kind_played(before, action):
        return _card_deed(before, after, actor, kind)
    if verb == "target":
        target = (actor + int(what)) % before.rules.num_players
        return f"picked a fight with {after.name(target)}"
    if verb == "say":
        said = f"said {shown_name(what)}"
        return Aside(said) if now.table else f"{said}, the wrong sound, so the fight was off"
    if was.question == "block":
        return f"took the hit: {now.damage} damage so far"
    if was.question == "follow" and was.target is not None:
        loss = f"{after.name(was.target)} lost {was.damage} Ki, leaving {now.ki[was.target]}"
        return f"finished the fight: {loss}"
    return _PASSES[was.question]


def _card_deed(before: Scene, after: Scene, actor: int, kind: Kind) -> str:
    was, name = before.view, name_of(kind)
    if was.question in ("rest", "discard"):
        return f"discarded {name}"
    if was.question == "bid":
        return f"bid {name}, for a total of {after.view.bids[actor]}"
    if kind.type == "attack":
        verb = {"follow": "followed", "answer": "answered", "counter": "took over the fight"}
        facts = f"{shown_name(kind.sound)}, {kind.value} damage"
        facts += ", unblockable" * (was.charges[actor] > 0)
        return f"{verb.get(was.question, 'attacked')} with {name} ({facts})"
    return {
        "start": f"started with {name}",
        "block": f"blocked with {name}",
        "interrupt": f"interrupted the fight with {name}",
        "path": f"played {name}, for {kind.value:+} Ki and a charge",
    }[kind.type]


def _draws_and_gifts(before: Scene, after: Scene, actor: int, kind: Kind | None) -> Iterator[str]:
    was, now = before.view, after.view
    played = [kind.id] if kind else []
    gains = [size - earlier for size, earlier in zip(now.hand_sizes, was.hand_sizes, strict=True)]
    gains[actor] += len(played)

    def cards(places: int) -> str:
        """What came to a hand or left it: by name if the viewer sees that hand."""
        if places and not after.referee:
            return f"{gains[places]} cards" if gains[places] > 1 else "a card"
        old, new = Counter(known_cards(before, places)), Counter(known_cards(after, places))
        old -= Counter(played if places == actor else [])
        return card_names(after, ((new - old) + (old - new)).elements())

    giver = next((places for places, gain in enumerate(gains) if gain < 0), None)
    receiver = None if giver is None else was.target
    if sum(gains) > was.pile_size:
        yield "The discards were shuffled into a new draw pile."
    for places in sorted(after.in_seat_order, key=lambda places: places != actor):
        if gains[places] > 0 and places != receiver:
            yield f"{after.subject(places)} drew {cards(places)}."
    if giver is not None and receiver is not None:
        gift = cards(giver if giver == 0 else receiver)
        yield f"{after.subject(giver)} had to give {gift} to {after.name(receiver)}."
