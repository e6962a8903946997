import csv
import random
from dataclasses import replace

import numpy as np
import pytest

import agents
import kabooenv
import kungfoodenv
from cardtable import records
from experiments.cli import main
from experiments.play import play, watch
from experiments.review import review
from experiments.review.judge import Choices, Judge
from experiments.tournament import game_record
from tests import review_accuracy
from tests.kabooenv.table import Kaboo
from tests.playing import dealt, legal_actions, questions
from tests.twins import twin_of

SMALL = review_accuracy.RULES


def table_of(folder):
    with (folder / "decisions.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def passing_on(question, rules):
    """`heuristic`, with a habit."""
    heuristic = agents.load("heuristic", rules)

    def habit(seat):
        passes = seat.view.question == question and 0 in seat.legal_actions
        return 0 if passes else heuristic.act(seat)

    return habit


@pytest.mark.parametrize(
    ("rules", "question"),
    [
        (kabooenv.Rules(num_players=2), "tap"),
        (kungfoodenv.Rules(num_players=2, starting_ki=12), "block"),
    ],
    ids=["kaboo", "kungfood"],
)
def test_it_finds_a_habit_that_is_planted_in_the_heuristic(rules, question):
    games = [watch(rules, [passing_on(question, rules), "heuristic"], seed) for seed in range(12)]
    found, sound = (review(games, bot, worlds=60) for bot in ("habit", "heuristic"))
    assert next(iter(found.questions)) == question
    assert found.questions[question].loss.low > sound.questions[question].loss.high
    assert (found.worst[0].decision.question, found.worst[0].decision.chosen) == (question, "pass")


def test_twins_are_judged_alike(game):
    env = dealt(game, num_players=2)
    judge, dice, verdicts = Judge(agents.load("heuristic", env.rules), 20), random.Random(0), []

    def verdict(env, action):
        seat, seeds = int(env.states.asked[0]), np.ones(1, np.uint64)
        choices = Choices(seat, env.states.copy(), np.array([action]), seeds)
        other = np.array([next(one for one in legal_actions(env) if one != action)])
        return judge.pick(choices).tolist(), judge.measure(choices, other, 20).tolist()

    for _, action in zip(range(30), questions(env), strict=False):
        if len(legal_actions(env)) > 1:
            verdicts.append(verdict(env, action))
            assert verdict(twin_of(env, int(env.states.asked[0]), dice), action) == verdicts[-1]
    assert np.any([gains for _, gains in verdicts])


def test_neither_unseen_cards_nor_the_seed_nor_the_sequel_change_a_loss():
    one = Kaboo("AS 2S 3S KS", "5H 6H 7H 8H", pile="AD").play("draw discard")
    other = Kaboo("QD JD 3S KS", "AH 2H AC 2C", pile="AD 9C", seed=1).play("draw discard pass")
    found, twin = (review(game.env.record(), "player_0") for game in (one, other))
    (decision,) = (decision for decision in found.decisions if decision.question == "place")
    assert decision in twin.decisions
    assert (decision.move, decision.chosen) == (1, "discard")
    assert 0 < found.total.loss.low < decision.loss < found.total.loss.high
    assert found.worst == twin.worst
    assert "A♦ in" in found.worst[0].table
    assert "A♠" not in found.worst[0].table


def test_its_losses_are_close_to_the_exact_ones():
    found, exact = review_accuracy.losses("random", games=8)
    assert abs(found - exact).mean() < exact.mean() / 2
    assert np.corrcoef(found, exact)[0, 1] > 0.8


def test_noise_does_not_add_to_a_loss():
    games = list(review_accuracy.against_heuristic("heuristic", 200))
    noisy, sure = (review(games, "ours", 200, worlds=worlds) for worlds in (4, 200))
    assert noisy.total.loss.value < sure.total.loss.value
    assert min(decision.loss for decision in noisy.decisions) < 0


def test_a_game_that_nobody_wins_is_worth_nothing():
    """In its only turn, any blow wins. Were a draw worth a half, a rest could lose no more."""
    rules = kungfoodenv.Rules(num_players=2, starting_ki=1, max_turns=1)
    games = [watch(rules, [passing_on("turn", rules)], seed) for seed in range(12)]
    assert not any(game.replay().outcome.winners for game in games)
    found = review(games, worlds=100)
    assert max(one.loss for one in found.decisions if one.question == "turn") > 0.7
    assert {one.loss for one in found.decisions if one.question == "rest"} == {0}


def test_the_command_reviews_every_choice_of_a_bot_in_a_tournament(tmp_path, capsys):
    flags = f"smallkaboo --bots random heuristic --deals 8 --workers 1 --out {tmp_path}"
    assert main(["tournament", *flags.split()]) == 0
    assert main(["review", str(tmp_path), "--bot", "random", "--games", "6"]) == 0
    assert "if heuristic-v0 then plays every seat" in capsys.readouterr().out
    rows = table_of(tmp_path / "review-random-v0")
    assert list(rows[0]) == ["game", "move", "seat", "question", "chosen", "better", "loss"]
    games, choices = sorted({int(row["game"]) for row in rows}), []
    for game in games:
        record = game_record(tmp_path, game)
        seat = record.players.index("random-v0")
        for move, (action, env) in enumerate(zip(record.actions, record.positions(), strict=False)):
            if len((asked := env.seat(f"player_{seat}")).legal_actions) > 1:
                choices.append([str(game), str(move), str(seat), asked.view.question, action])
    assert [list(row.values())[:5] for row in rows] == choices
    assert len({game_record(tmp_path, game).seed for game in games}) == 6


def test_a_record_saved_by_play_is_reviewed_for_the_person(tmp_path):
    answers = iter(["draw", "discard", "quit"])
    play(SMALL, seed=0, out=tmp_path / "game.json", read=lambda _: next(answers))
    for source, out in (tmp_path / "game.json", "game-review-person"), (tmp_path, "review-person"):
        assert main(["review", str(source)]) == 0
        assert [row["chosen"] for row in table_of(tmp_path / out)] == ["draw", "discard"]


def test_replies_stand_beside_their_moves_and_all_text_stays_text(tmp_path, capsys):
    record = Kaboo("AS 2S 3S KS", "5H 6H 7H 8H", pile="AD").play("draw discard").env.record()
    name, replies = "<i>\x1b[2J", {2: ["=1+1\ud800", "<script>\nAnswer: discard"]}
    replace(record, players=[name, "Bo"], replies=replies).save(tmp_path / "game.json")
    assert main(["review", f"{tmp_path}/game.json", "--bot", name, "--out", str(tmp_path)]) == 0
    assert table_of(tmp_path)[-1]["reply"] == (
        "'=1+1\\ud800\n\n(asked again)\n\n<script>\nAnswer: discard"
    )
    page = (tmp_path / "review.html").read_text("utf-8")
    assert page.count("&lt;script&gt;\nAnswer: discard") == 2  # among the worst, and among all
    assert not any(text in page for text in ("<script", "<i>", "\x1b"))
    assert "\x1b" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("games/small.json", "name the bot to review: random-v0 or heuristic-v0"),
        ("games/small.json --bot ppo", "random-v0 or heuristic-v0, not 'ppo'"),
        ("games/small.json --bot random --games 0", "games must be"),
        ("games/small.json --bot random --rollout-bot nobody", "no bot 'nobody'"),
        ("games/dealt.json --bot random", "no choice to make"),
        ("games --bot random", "differ in their game or its options"),
        (". --bot random", "neither a tournament nor records"),
        ("missing --bot random", "missing: No such file"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(arguments, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    watch(SMALL, ["random", "heuristic"], 0).save("games/small.json")
    records.GameRecord(SMALL.replace(max_turns=1), 0, (), None, ["random-v0", "Bo"]).save(
        "games/dealt.json"
    )
    assert main(["review", *arguments.split()]) == 1
    out, error = capsys.readouterr()
    assert (out, error.count("\n"), cause in error) == ("", 1, True)
    assert len(list(tmp_path.rglob("*"))) == 3
