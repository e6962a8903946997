import runpy

import pytest

import kabooenv
from experiments.play import watch
from tests.processes import ROOT
from tests.watching import events_at_each_question

RULES = kabooenv.Rules(num_players=2, max_turns=6)


@pytest.fixture(scope="module")
def text_bot():
    return runpy.run_path(ROOT / "examples" / "text_bot.py")["text_bot"]


def test_it_skips_questions_with_one_answer_and_loses_none_of_their_events(text_bot):
    prompts = []

    def last_choice(prompt):
        prompts.append(prompt)
        return prompt.split("\n\n")[-2].splitlines()[-1].partition(":")[0]

    record = watch(RULES, [text_bot(last_choice), "random"], seed=0)
    questions = events_at_each_question(record, 0)
    assert record.actions[:2] == ("draw", "slot:0:3")
    assert RULES.primer() in prompts[0]
    assert len(prompts) < len(questions)
    assert all(event in "".join(prompts) for events in questions[:-1] for event in events)


def test_it_asks_again_and_in_the_end_takes_the_first_choice(text_bot):
    prompts, replies = [], iter(["the ace, I think", "A1"])

    def reply(prompt):
        prompts.append(prompt)
        return next(replies, "no idea")

    bot = text_bot(reply, tries=2)
    record = watch(RULES, [bot, "random"], seed=0)
    assert "'the ace, I think' is not a choice; the choices are discard, A0" in prompts[1]
    assert record.actions[1] == "slot:0:1"
    assert bot.answered_at == {2: 1, None: len(prompts) / 2 - 1}
