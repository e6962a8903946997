import re

import pytest

import kabooenv
from cardtable.render.screen import as_text
from kabooenv import render, smallkaboo_v0
from kabooenv.render.text import card_name
from tests.kabooenv.table import Kaboo
from tests.playing import dealt
from tests.watching import moments, told

HANDS = "AS 2S 3S 4S", "5H 6H 7H 8H"


@pytest.mark.parametrize(
    ("pile", "script", "to_mover", "to_other"),
    [
        ("TD", "draw", "You drew 10♦.", "A drew a card."),
        (
            "TD",
            "draw slot:0:0",
            "You put 10♦ in A0 and discarded A♠.",
            "A put the card in A0 and discarded A♠.",
        ),
        (
            "2D",
            "draw discard pass pass take discard",
            "B put 2♦ back on the discards.",
            "You put 2♦ back on the discards.",
        ),
        ("7D", "draw discard slot:0:1", "You looked at A1 (2♠).", "A looked at A1."),
        ("9D", "draw discard slot:1:0", "You looked at B0 (5♥).", "A looked at B0."),
        (
            "JD",
            "draw discard slot:0:2 slot:1:3",
            "You swapped A2 (3♠) and B3.",
            "A swapped A2 and B3 (8♥).",
        ),
        (
            "QD",
            "draw discard slot:0:0 slot:1:0",
            "You swapped A0 for B0 and looked at 5♥.",
            "A swapped A0 for B0 and looked at the card received.",
        ),
        (
            "KD",
            "draw discard slot:0:0 slot:1:0",
            "You looked at A0 (A♠) and B0 (5♥).",
            "A looked at A0 and B0.",
        ),
        (
            "KD",
            "draw discard slot:0:0 slot:1:0 swap",
            "You swapped A0 (A♠) and B0 (5♥).",
            "A swapped A0 and B0.",
        ),
        (
            "2D",
            "draw discard slot:1:1",
            "B tapped A1 (2♠): a match.",
            "You tapped A1 (2♠): a match.",
        ),
        ("2D", "draw discard slot:1:1 slot:0:3", "B gave B3 into A1.", "You gave B3 (8♥) into A1."),
        (
            "2D",
            "draw discard pass slot:1:0",
            "You tapped B0 (5♥): a miss, which cost a card into A4.",
            "A tapped B0 (5♥): a miss, which cost a card into A4.",
        ),
    ],
)
def test_each_seat_is_told_what_it_saw(pile, script, to_mover, to_other):
    game = Kaboo(*HANDS, pile=pile).play(script)
    assert (told(game, 0), told(game, 1)) == (to_mover, to_other)


def test_the_referee_is_told_every_card():
    game = Kaboo(*HANDS, pile="2D KC").play("draw discard slot:0:0")
    assert told(game, None, 3) == (
        "A drew 2♦. A discarded 2♦. B tapped B0 (5♥): a miss, which cost a card into B4 (K♣)."
    )


def test_the_last_step_of_a_round_is_told_with_its_showdown_and_the_next_deal():
    game = Kaboo(*HANDS, pile="2D", call="claim", rounds=2, max_slots=4)
    assert told(game.play("kaboo, draw discard pass slot:0:0"), 0).startswith(
        "B tapped B0 (5♥): a miss, which cost a fine of 10. The totals: you 10, B 36. "
        "The call was false, so the caller could not win. B won the round. Round 2 was dealt"
    )


def test_a_reshuffle_is_told():
    game = Kaboo(*HANDS).idle(44).play("draw")
    assert told(game, 1) == (
        "A drew a card. That draw was from a new pile, shuffled from the discards."
    )


def test_the_table_and_the_choices_as_the_second_seat_knows_them():
    game = Kaboo(*HANDS, pile="7D").play("draw discard pass")
    scene = moments(game.env.record(["Ann", "Bo"]), 1, addressed=True)[-1].scene
    assert as_text(scene).splitlines() == [
        "Kaboo · turn 1 of 100 · your view",
        "",
        "          0    1    2    3",
        "  A  Ann  ??   ??   ??   ??",
        "> B  you  ??   ??   7♥   8♥",
        "",
        "  Draw pile 43, discards 1 with 7♦ on top",
        "",
        "You are asked whether to tap a card of the same rank as 7♦.",
    ]
    assert [render.choice(scene, action) for action in ("pass", "slot:0:2", "slot:1:0")] == [
        ("tap nothing", "pass"),
        ("tap your 7♥: a match!", "B2"),
        ("tap Ann's unseen card: a guess", "A0"),
    ]


@pytest.mark.parametrize(("hand", "slots"), [(2, "1"), (3, "2"), (5, "34"), (6, "345")])
def test_the_deal_is_told_for_any_size_of_hand(hand, slots):
    env = dealt(kabooenv.GAME, num_players=2, hand_size=hand)
    seat = env.seat("player_0")
    seen = [(slot, card_name(seat.view.slots[0][int(slot)], "")) for slot in slots]
    assert re.findall(r"A(\d) \((.+?)\)", seat.events()[0]) == seen
    assert seat.text().count("??") == 2 * hand - len(slots)
    assert "·" not in seat.text().partition("\n")[2]
    assert re.findall(r"\d", moments(env.record(), None)[0].sentences[0]) == list(slots)


def test_the_primer_of_a_small_game_tells_only_what_can_happen_in_it():
    primer = smallkaboo_v0.Rules().primer()
    assert all(told in primer for told in ("two cards", "7♣ Q♠", "queen, swap", "after 2 turns"))
    assert not re.search("king|jack,|9 or 10|wrong tap|52", primer)
