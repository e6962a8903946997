import io
import subprocess
import sys

import numpy as np
import pytest
from pettingzoo.test import render_test

import kabooenv
import kungfoodenv
from cardtable.core.text import printable
from cardtable.records import GameRecord
from cardtable.render import widgets
from cardtable.render.english import columns, shown_names
from cardtable.render.fonts import fitted, width_of
from cardtable.render.raster import paint
from cardtable.render.screen import as_picture, as_text
from cardtable.render.shapes import HEIGHT, WIDTH, Box, Path, Picture, Text, disc
from kabooenv import smallkaboo_v0
from tests.watching import ODD_NAMES, moments, odd_deck, random_game

FACES = "plain", "bold", "serif"
both_games = pytest.mark.parametrize("game", [kabooenv, kungfoodenv], ids=["kaboo", "kungfood"])


def all_that_is_shown(moment, legal=()):
    scene = moment.scene
    choices = [scene.rules.game.rendering.choice(scene, action) for action in legal]
    return as_text(scene, moment.sentences), as_picture(moment), choices


def shown_by_step(record, seat):
    """For each position that replays: the seat's observation, and all that it is shown."""
    observed = []
    try:
        for env in record.positions():
            observed.append(env.observe(f"player_{seat or 0}"))
    except ValueError:
        record = GameRecord(
            record.rules, record.seed, record.actions[: len(observed) - 1], record.deck
        )
    for seen, moment in zip(observed, moments(record, seat), strict=True):
        legal = [record.rules.action_names[at] for at in np.flatnonzero(seen["action_mask"])]
        yield seen["observation"].tobytes(), all_that_is_shown(moment, legal)


@both_games
def test_twin_deals_are_shown_alike_for_as_long_as_a_seat_cannot_tell_them_apart(game):
    dice, alike, referee_can_tell = np.random.default_rng(0), 0, 0
    for seed in range(12):
        deck = dice.permutation(game.Rules().cards).tolist()
        record = random_game(game, seed, 40, deck, num_players=3).record()
        one = other = dice.integers(8)  # dealt to seat 0 or 1, and seat 2 watches
        while deck[one][0] == deck[other][0]:  # an observation does not tell suits apart
            other = dice.integers(15, len(deck))
        deck[one], deck[other] = deck[other], deck[one]
        twin = GameRecord(record.rules, seed, record.actions, deck)
        for ours, theirs in zip(shown_by_step(record, 2), shown_by_step(twin, 2), strict=False):
            if ours[0] != theirs[0]:
                break
            assert ours[1] == theirs[1]
            alike += 1
        referee_can_tell += (
            next(shown_by_step(record, None))[1] != next(shown_by_step(twin, None))[1]
        )
    assert alike > 120
    assert referee_can_tell >= 6


CROWDED = [
    (kabooenv, {"num_players": 2, "max_slots": 12, "jokers": 2, "max_turns": 70}),
    (kabooenv, {"num_players": 8, "call": "claim", "rounds": 2, "max_turns": 12}),
    (kabooenv, {"num_players": 3, "put_back": "effect", "max_slots": 4, "max_turns": 80}),
    (smallkaboo_v0, {"num_players": 3, "max_turns": 12}),
    (kabooenv, {"num_players": 8, "hand_size": 6, "max_turns": 4}),
    (kungfoodenv, {"num_players": 8, "explicit_calls": True, "max_turns": 40}),
    (kungfoodenv, {"num_players": 3, "hand_limit": 6, "recycle_paths": True, "max_turns": 90}),
    (
        kungfoodenv,
        {
            "num_players": 2,
            "hand_limit": 50,
            "starting_ki": 1000,
            "max_turns": 10,
            "deck_file": odd_deck(),
        },
    ),
]


@pytest.mark.parametrize(("game", "options"), CROWDED)
@pytest.mark.parametrize("seat", [1, None])
def test_every_moment_has_harmless_words_and_a_picture_that_fits(game, options, seat):
    env = random_game(game, **options)
    record = env.record((ODD_NAMES * 3)[: env.rules.num_players])
    for moment in moments(record, seat):
        text, picture, _ = all_that_is_shown(moment)
        assert moment.sentences
        assert text.replace("\n", "").isprintable()
        assert "None" not in text
        for piece, x, y, scale, _ in picture:
            assert 0 <= x <= WIDTH
            assert 0 <= y <= HEIGHT
            for words in (shape for shape in piece if isinstance(shape, Text)):
                width = width_of(words.text, words.size, words.face)
                start = words.x - width * {"start": 0, "middle": 0.5, "end": 1}[words.align]
                assert 0 <= x + start * scale <= x + (start + width) * scale <= WIDTH
    assert paint(picture).size == (WIDTH, HEIGHT)


@pytest.mark.parametrize("players", range(2, 9))
def test_mats_lie_on_the_table_and_apart(players):
    scene = moments(random_game(kabooenv, steps=0, num_players=players).record(), 0)[0].scene
    covered = np.zeros((HEIGHT, WIDTH), int)
    for places in range(players):
        area = widgets.mat(Picture(), scene, places, [], widest=WIDTH)
        left, top = round(area.left), round(area.top)
        covered[top : top + round(area.height), left : left + round(area.width)] += 1
    assert covered.max() == 1
    assert covered.sum() == players * round(area.width) * round(area.height)
    assert not covered[widgets.CENTRE_Y].any()


def test_shapes_are_painted_where_they_are_placed():
    picture = Picture()
    picture.put(100, 100, Box(0, 0, 40, 20, 0, "#ff0000"), disc(0, 0, 4, "#0000ff80"), scale=2)
    picture.put(300, 100, Path(((0, 0), (50, 0)), "#00ff00", 6), angle=90)
    pixels = np.array(paint(picture))
    assert pixels[80, 60].tolist() == pixels[119, 139].tolist() == [255, 0, 0]
    assert pixels[79, 60].tolist() == pixels[119, 140].tolist() == [0, 0, 0]
    assert pixels[100, 100].tolist() == [127, 0, 128]
    assert pixels[140, 300].tolist() == [0, 255, 0]


def test_text_shrinks_and_then_is_cut_to_fit():
    short, longer, long = (fitted(0, 0, "W" * count, 10, "#000000", 60) for count in (3, 7, 99))
    assert (short.text, short.size) == ("WWW", 10)
    assert (longer.text, longer.size < 10) == ("W" * 7, True)
    assert long.text.endswith("W…")
    assert max(width_of(text.text, text.size) for text in (longer, long)) <= 60


@both_games
def test_pettingzoo_accepts_every_render_mode(game):
    render_test(game.env)


@both_games
@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_render_view_chooses_whose_knowledge_is_shown(game, mode):
    record = random_game(game, steps=9, num_players=3).record()
    asked = record.replay().agent_selection
    shown = {
        view: np.array(record.replay(render_mode=mode, render_view=view).render()).tobytes()
        for view in ("asked", "referee", "player_0", "player_1", "player_2")
    }
    assert shown["asked"] == shown[asked]
    assert len(set(shown.values())) == 4


def test_a_wrong_render_view_is_refused():
    with pytest.raises(ValueError, match=r"render_view must be .* or 'player_1', not 'player_2'"):
        kabooenv.env(num_players=2, render_view="player_2")


@both_games
def test_human_mode_prints_what_ansi_returns(game, capsys):
    record = random_game(game, steps=12).record()
    frames = [env.render() for env in record.positions(render_mode="ansi")]
    record.replay(render_mode="human")
    assert capsys.readouterr().out == "".join(f"{frame}\n\n" for frame in frames)


def test_a_clone_renders_its_own_game():
    env = random_game(kabooenv, steps=0).record().replay(render_mode="ansi")
    before, twin = env.render(), env.clone()
    twin.step(env.action_names.index("draw"))
    assert env.render() == before
    assert "player_0 drew" in twin.render()


def test_a_sampled_world_renders_without_a_past():
    world = random_game(kabooenv, steps=5).seat("player_0").sample_world(0)
    world.render_mode = "ansi"
    assert "is asked" in world.render()
    assert "dealt" not in world.render()


def test_a_terminal_without_the_suits_gets_letters(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    env = kabooenv.env(render_mode="human")
    env.reset(options={"deck": env.rules.cards})
    sys.stdout.flush()
    assert b"looked at A2 (AD) and A3 (AC)" in sys.stdout.buffer.getvalue()


def test_names_are_told_apart_and_aligned():
    assert shown_names(["bot", "Ann", "bot"]) == ("bot A", "Ann", "bot C")
    assert columns([["炒飯", "a"], ["rice!", "b"]]) == ["炒飯   a", "rice!  b"]


@pytest.mark.parametrize(
    "name",
    [
        "\U0001f469\U0001f3fd\u200d\U0001f373",  # a cook
        "\u0645\u06cc\u200c\u0632\u0646\u0645",  # Persian, with a non-joiner
        "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",  # Scotland's flag
        "\u2764\ufe0f a\u00a0b\u3000c\u00add\u200be\u2060f \U0001fae9",
    ],
    ids=ascii,
)
def test_joiners_and_their_like_print_as_themselves(name):
    assert (
        name in random_game(kabooenv, steps=0, num_players=2).seat("player_0", ["A", name]).text()
    )


@pytest.mark.parametrize("char", "\n\x1b\x7f\x9b\u2028\u061c\u200f\u202e\u2067\ud800\U000e0041")
def test_controls_and_changes_of_direction_are_spelled_out(char):
    assert printable(f"a{char}b") == ascii(f"a{char}b")[1:-1]


def test_what_cannot_be_seen_takes_no_room_and_tells_no_names_apart():
    cook = "\U0001f469\U0001f3fd\u200d\U0001f373"
    assert columns([[cook, "a"], ["x\u200cyz", "b"]]) == [f"{cook}   a", "x\u200cyz  b"]
    assert shown_names(["Bo", "B\u200do"]) == ("Bo A", "B\u200do B")
    assert {width_of("B\u200d\u200co", 9, face) - width_of("Bo", 9, face) for face in FACES} == {0}


def test_importing_a_game_imports_nothing_that_draws():
    code = "import sys, kabooenv, kungfoodenv; print({'PIL', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
