"""A scene of Kung Food in words: the table, the question and the choices."""

from collections import Counter
from collections.abc import Iterable
from typing import TypeAlias

from cardtable.render import story
from cardtable.render.english import Choice, columns, counted, listed, shown_name
from kungfoodenv.deck.cards import Kind, Type
from kungfoodenv.options import Rules
from kungfoodenv.view import View

Scene: TypeAlias = story.Scene[View, Rules]

_BAR = 10
TRIGGERS = {
    "start": "with a start",
    "attack": "with an attack",
    "block": "with a block",
    "interrupt": "with an interrupt",
    "blocked": "when blocked",
    "interrupted": "when interrupted",
    "rescued": "when rescued",
}
_QUESTIONS = {
    "bid": "whether to bid a start card for the first turn",
    "turn": "whether to fight or to rest",
    "rest": "for a card to discard, before drawing two",
    "start": "for a start card, to open the fight",
    "open": "for the first attack",
    "say": "for the sound of {card}",
    "interrupt": "whether to interrupt the fight",
    "block": "whether to block {card} ({sound})",
    "follow": "whether to follow {card} with another attack ({sounds}) or to finish",
    "answer": "for an attack that answers {card} ({sounds})",
    "counter": "for an attack that counters after {card} ({sounds})",
    "humility": "whether to play a path card for being interrupted",
    "advantage": "whether to play a path card for being rescued",
    "discard": "for a discard, to come down to {limit} cards",
}
_PASSES = {
    "bid": "bid nothing",
    "turn": "rest: discard one card and draw two",
    "say": "say nothing, which ends the fight",
    "interrupt": "let the fight go on",
    "block": "take the hit",
    "follow": "finish the fight, and deal {damage} damage",
    "answer": "give no answer",
    "counter": "play no counter",
    "humility": "play nothing",
    "advantage": "play nothing",
}


def card_name(scene: Scene, card: str) -> str:
    return name_of(scene.rules.deck.by_id[card])


def name_of(kind: Kind) -> str:
    return shown_name(kind.name or kind.id)


def card_names(scene: Scene, cards: Iterable[str]) -> str:
    copies = Counter(cards).items()
    return listed(card_name(scene, card) + f" x{count}" * (count > 1) for card, count in copies)


def kind_played(scene: Scene, action: str) -> Kind | None:
    verb, _, card = action.partition(":")
    return scene.rules.deck.by_id[card] if verb == "card" else None


def sounds(kind: Kind) -> str:
    return listed(map(shown_name, kind.compatible), "or") or "nothing"


def known_cards(scene: Scene, places: int) -> list[str]:
    """What the viewer knows a seat to hold, by type and then in the deck's order."""
    view, kinds, ids = scene.view, scene.rules.deck.by_id, scene.rules.deck.ids
    cards = view.hands[places] if view.hands else view.known[places] if places else view.hand
    return sorted(cards, key=lambda card: (Type[kinds[card].type.upper()], ids.index(card)))


def role(view: View, places: int) -> str | None:
    roles = {view.attacker: "attacker", view.target: "target", view.interrupter: "interrupter"}
    return roles.get(places)


def full_bar(scene: Scene) -> int:
    """The Ki that fill a bar. Path cards can take a player past the start."""
    return max(scene.rules.starting_ki, *scene.view.ki)


def status(scene: Scene) -> str:
    view = scene.view
    if view.asked is None:
        ending = "over by a knockout" if min(view.ki) <= 0 else "over at the turn limit"
        return ending if view.winners else f"{ending}, with no winner"
    stage = f"turn {view.turn + 1} of {scene.rules.turn_limit}"
    return "bidding for the first turn" if view.mover is None else stage


def table(scene: Scene) -> list[str]:
    view = scene.view
    lines = columns([_seat_row(scene, places) for places in scene.in_seat_order])
    lines += ["", f"  Draw pile {view.pile_size}, discards {len(view.discards)}"]
    if view.table:
        chain = " → ".join(card_name(scene, card) for card in view.table)
        lines.append(f"  Fight: {chain}{' (unblockable)' * view.unblockable}")
        lines.append(f"  Damage so far: {view.damage}")
    for places in scene.in_seat_order:
        if (places or scene.referee) and (cards := known_cards(scene, places)):
            lines.append(f"  In {scene.possessive(places)} hand: {card_names(scene, cards)}")
    if view.hand and not scene.referee:
        lines += ["", f"  In {scene.possessive(0)} hand:", *_hand(scene)]
    return lines


def _seat_row(scene: Scene, places: int) -> list[str]:
    view = scene.view
    filled = max(int(view.ki[places] > 0), _BAR * view.ki[places] // full_bar(scene))
    notes = (
        role(view, places),
        view.charges[places] and counted(view.charges[places], "charge"),
        view.mover is None and view.bids[places] and f"bid {view.bids[places]}",
        places in view.winners and "winner",
    )
    return [
        f"{'>' if places == view.asked else ' '} {scene.letter(places)}",
        scene.name(places),
        "█" * filled + "░" * (_BAR - filled),
        f"{view.ki[places]} Ki",
        counted(view.hand_sizes[places], "card"),
        ", ".join(note for note in notes if note),
    ]


def _hand(scene: Scene) -> list[str]:
    rows = []
    for card, count in Counter(known_cards(scene, 0)).items():
        kind = scene.rules.deck.by_id[card]
        draws = f"draws {kind.resolve:+}/{kind.opportunity:+}"
        name = f"    {name_of(kind)}" + f" x{count}" * (count > 1)
        rows.append([name, _use(kind), draws * bool(kind.resolve or kind.opportunity)])
    return columns(rows)


def _use(kind: Kind) -> str:
    return {
        "start": f"start, bids {kind.value}",
        "attack": f"attack {shown_name(kind.sound)} for {kind.value}, then {sounds(kind)}",
        "block": f"blocks {sounds(kind)}",
        "interrupt": "interrupts a fight of others",
        "path": f"path: {kind.value:+} Ki {TRIGGERS.get(kind.trigger)}",
    }[kind.type]


def question(scene: Scene) -> str:
    view, facts = scene.view, {"limit": str(scene.rules.hand_limit)}
    if view.table:
        last = scene.rules.deck.by_id[view.table[-1]]
        facts |= {"card": name_of(last), "sound": shown_name(last.sound), "sounds": sounds(last)}
    return _QUESTIONS[view.question].format_map(facts)


def choice(scene: Scene, action: str) -> Choice:
    view, (verb, _, what) = scene.view, action.partition(":")
    if kind := kind_played(scene, action):
        return Choice(_card_choice(view, kind))
    if verb == "target":
        ki, cards = view.ki[int(what)], counted(view.hand_sizes[int(what)], "card")
        return Choice(f"fight {scene.name(int(what))}, who has {ki} Ki and {cards}")
    if verb == "say":
        return Choice(f"say {shown_name(what)}")
    return Choice(_PASSES[view.question].format(damage=view.damage), action)


def _card_choice(view: View, kind: Kind) -> str:
    name = name_of(kind)
    if view.question in ("rest", "discard"):
        return f"discard {name}"
    if view.question == "bid":
        return f"bid {name}, for a total of {view.bids[0] + kind.value}"
    return {
        "start": f"start with {name}: draws {kind.resolve:+}/{kind.opportunity:+}",
        "attack": f"attack with {name}: {kind.value} damage, then {sounds(kind)}",
        "block": f"block with {name}",
        "interrupt": f"interrupt with {name}",
        "path": f"play {name}: {kind.value:+} Ki and a charge",
    }[kind.type]
