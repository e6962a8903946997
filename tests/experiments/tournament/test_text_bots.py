"""A language model in a tournament."""

import json

import pytest

from agents.text_bot import ServiceError, TextBot
from experiments.tournament import game_record, print_results
from tests.experiments.tournament.runs import games_csv, rows, run, user
from tests.models import Model, pick


def transcript(results):
    with (results.folder / "transcripts.jsonl").open() as lines:
        return list(map(json.loads, lines))


def test_calls_overlap_and_the_results_do_not_depend_on_how_many(tmp_path):
    model, barrier = Model(), Model(together=4)

    def complete(prompt):
        return (barrier if len(model.prompts) < 4 else pick)(prompt) and model(prompt)

    bots = [TextBot(complete, name="m", concurrency=4), user("dice")]
    together = run(tmp_path / "4", bots, workers=2)
    alone = run(tmp_path / "1", [TextBot(Model(), name="m", concurrency=1), bots[1]])

    assert barrier.most_at_once == 4
    assert games_csv(together) == games_csv(alone)
    assert transcript(together) == transcript(alone)
    assert len(transcript(together)) == len(model.prompts)
    line = transcript(together)[-1]
    record = game_record(together.folder, line["game"])
    assert record.replies[line["move"] + 1] == tuple(line["replies"])
    assert record.players[line["seat"]] == line["bot"] == "m"


def test_unusable_replies_forfeit_and_are_counted(tmp_path, capsys):
    results = run(tmp_path, [TextBot(lambda prompt: "Hmm.", tries=2, name="m"), "random"])
    (row,) = (row for row in rows(tmp_path / "ratings.csv") if row["bot"] == "m")

    assert (row["forfeits"], row["unusable_replies"]) == ("10", "20")
    assert {row["ended_by"] for row in rows(tmp_path / "games.csv")} == {"no_choice"}
    assert {line["action"] for line in transcript(results)} == {None}
    print_results(results)
    assert "unusable replies" in capsys.readouterr().out


def test_a_lasting_error_stops_the_run_and_no_finished_game_is_paid_twice(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    prompts, most = [], 10**6

    def complete(prompt):
        if len(prompts) >= most:
            raise ConnectionError("the service is down")
        prompts.append(prompt)
        return pick(prompt)

    bots = [TextBot(complete, concurrency=1, retries=0), "random"]
    whole = run(None, bots)
    most, _ = len(prompts) // 2, prompts.clear()
    with pytest.raises(ServiceError, match="the service is down"):
        run(None, bots)  # in another folder, since the first is finished
    (stopped,) = set(tmp_path.glob("runs/*")) - {whole.folder.absolute()}
    kept = len((stopped / "transcripts.jsonl").read_text().splitlines())
    most, _ = 10**6, prompts.clear()
    again = run(None, bots)

    assert again.folder.absolute() == stopped
    assert 0 < kept == len(transcript(whole)) - len(prompts)
    assert games_csv(again) == games_csv(whole)

    prompts.clear()
    run(whole.folder, bots)
    assert not prompts
    with pytest.raises(ValueError, match="the bot complete has changed"):
        run(whole.folder, [TextBot(pick, name="complete"), "random"])


def test_a_bot_is_checked_without_asking_the_model_that_it_met(tmp_path):
    bots = [TextBot(model := Model()), user("dice")]
    run(tmp_path, bots, deals=2)
    model.prompts.clear()
    run(tmp_path, bots, deals=2)
    assert not model.prompts
