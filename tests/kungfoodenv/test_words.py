import kungfoodenv
from cardtable.render.screen import as_text
from kungfoodenv import render
from tests.kungfoodenv.table import first_turn
from tests.watching import moments, told


def test_a_rest_shows_its_draws_to_the_player_and_the_referee_alone():
    game = first_turn("pot-lid", "", pile="pot-lid honor").play("pass pot-lid")
    assert told(game, 0) == "You discarded Pot Lid. You drew Pot Lid and Honor."
    assert told(game, None) == "A discarded Pot Lid. A drew Pot Lid and Honor."
    assert told(game, 1) == "A discarded Pot Lid. A drew 2 cards."


def test_a_fight_is_told_with_its_damage_and_draws():
    game = first_turn("woo-7 lunge-punch short-fist", "", pile="honor wisdom pot-lid")
    game.play("target:1 woo-7 lunge-punch pass short-fist pass pass")
    assert told(game, 1, 7) == (
        "A picked a fight with you. A started with Woo 7. "
        "A attacked with Lunge Punch (Cho, 8 damage). You took the hit: 8 damage so far. "
        "A followed with Short Fist (Ka, 3 damage). You took the hit: 11 damage so far. "
        "A finished the fight: you lost 11 Ki, leaving 19. A drew 2 cards. You drew Pot Lid."
    )


def test_a_counter_and_a_knockout():
    game = first_turn("woo-7 lunge-punch", "pot-lid justice flaming-wok", starting_ki=5)
    game.play("target:1 woo-7 lunge-punch pot-lid pass justice flaming-wok pass")
    assert told(game, None, 5) == (
        "B blocked with Pot Lid. A had no answer to the block. "
        "B played Justice, for +10 Ki and a charge. "
        "B took over the fight with Flaming Wok (Hyah, 12 damage, unblockable). "
        "B finished the fight: A lost 12 Ki, leaving -7. A dropped. B won with 15 Ki."
    )


def test_a_gift_is_named_to_its_giver_and_receiver_alone():
    game = first_turn(
        "woo-7 lunge-punch" + " pot-lid" * 3, "advantage", "dinner-gong", pile="honor"
    )
    game.play("target:1 woo-7 pass lunge-punch dinner-gong pass advantage")
    played = "played Advantage, for +10 Ki and a charge."
    assert [told(game, seat) for seat in range(3)] == [
        f"B {played} C drew a card. You had to give Pot Lid to B.",
        f"You {played} C drew a card. A had to give Pot Lid to you.",
        f"B {played} You drew Honor. A had to give a card to B.",
    ]


def test_the_table_and_the_choices_as_the_target_knows_them():
    game = first_turn("woo-7 lunge-punch", "pot-lid pot-lid strength short-fist woo-1")
    game.play("target:1 woo-7 lunge-punch")
    scene = moments(game.env.record(["Ann", "Bo"]), 1, addressed=True)[-1].scene
    assert as_text(scene).splitlines()[2:] == [
        "  A  Ann  ██████████  30 Ki  3 cards  attacker",
        "> B  you  ██████████  30 Ki  5 cards  target",
        "",
        "  Draw pile 93, discards 0",
        "  Fight: Woo 7 → Lunge Punch",
        "  Damage so far: 0",
        "",
        "  In your hand:",
        "    Woo 1       start, bids 1                   draws +1/-3",
        "    Short Fist  attack Ka for 3, then Ka or Ro  draws +2/-2",
        "    Pot Lid x2  blocks Cho, Ka or Hyah          draws +1/+0",
        "    Strength    path: +10 Ki with a block",
        "",
        "You are asked whether to block Lunge Punch (Cho).",
    ]
    assert {render.choice(scene, name).words for name in ("pass", "card:pot-lid")} == {
        "take the hit",
        "block with Pot Lid",
    }


def test_a_game_with_no_winner_is_told_as_one():
    game = first_turn("woo-8 lunge-punch", "honor", "wisdom", starting_ki=8, victory="outright")
    game.play("target:1 woo-8 pass lunge-punch pass pass pass")
    assert told(game, None).endswith("B dropped. A and C tied with 8 Ki, so nobody won.")
    text = as_text(moments(game.env.record(), None)[-1].scene)
    assert "over by a knockout, with no winner" in text.splitlines()[0]
    assert text.count("winner") == 1
    game = first_turn("", "", max_turns=1, victory="outright").rest()
    assert told(game, None).endswith("The turn limit was reached. With no knockout, nobody won.")


def test_the_primer_says_when_nobody_wins():
    def primer(**options):
        return " ".join(render.primer(kungfoodenv.Rules(max_turns=9, **options)))

    assert "Everyone loses" not in primer(victory="lead")
    assert "Everyone loses if the most Ki is tied, or if nobody" in primer(victory="outright")
    assert "loses if nobody has dropped by the end of turn 9" in primer(
        victory="outright", num_players=2
    )
