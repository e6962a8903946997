"""A language model as a bot. The models are mocks, which pick a choice by a hash of the prompt."""

import asyncio
import copy
import random
import re
import threading

import gymnasium
import pytest

import agents
import kabooenv
import kungfoodenv
from agents.text_bot import NoChoiceError, ServiceError, TextBot, calls
from agents.text_bot.prompts import prompt_for, read_reply
from experiments.play import watch
from kabooenv.render.text import card_name
from tests.models import Model, pick
from tests.playing import dealt, play, questions

RULES = kabooenv.Rules(num_players=2, max_turns=6)
FACE = re.compile(r"\w+[♠♥♦♣]")


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr(calls, "_FIRST_WAIT", 0.001)


@pytest.fixture(scope="module")
def seat():
    """It has drawn, and may discard or name A0 to A3."""
    return play(dealt(kabooenv.GAME), 1).seat("player_0")


def replying(*replies):
    """A model that gives these in turn, and raises those that are exceptions."""

    def complete(prompt):
        complete.prompts.append(prompt)
        if isinstance(reply := replies[len(complete.prompts) - 1], BaseException):
            raise reply
        return reply

    complete.prompts = []
    return complete


@pytest.mark.parametrize(
    "reply",
    [
        "A0",
        "<think>A1 or discard?</think>A0",
        "A1 or discard?\nAnswer: A1\n</think>\n\nAnswer: A0",
        "A1 is a guess, and to discard gains nothing.\n\nAnswer: A0",
        'I must end with "Answer: X". Answer: a0.',
        "**Final Answer:** `A0`",
        "**Answer**:\r\nA0\r\n",
        "Answer: A0: put it in the place of your unseen card",
        "Answer: A0\n\nThat keeps my total low.",
        "Answer: **A0** (I have not seen it)",
        "Answer: A0: put it in the",
        "Answer: A0, because it may be high.",
        "So the answer is A0.",
        "Answer: $\\boxed{\\text{A0}}$",
        "Not A1. <answer>A0</answer>",
        '```json\n{"why": "A1 may be low", "answer": "A0"}\n```',
    ],
)
def test_a_reply_is_read_as_models_write_it(seat, reply):
    assert read_reply(reply, seat.menu) == seat.parse("A0")


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "A0\nA1",
        "I would not take A0",
        "Answer: A0 or A1",
        "Answer: A0, A1",
        "Answer: A0 (or A1)",
        "Answer: A0 is bad",
        "Answer: A0 - discard it",
        "Answer: not A0",
        "Answer: B0",
        "Answer: A0\nAnswer: A1",
        "Answer: A0\nAnswer: B7",
        "Answer: A0\nNo, wait: A1 is better.",
        "\\boxed{A0} or \\boxed{A1}",
        "<think>Answer: A0",
        "<think>Answer: A0</think>",
    ],
)
def test_an_unclear_reply_is_never_guessed_at(seat, reply):
    assert read_reply(reply, seat.menu) is None


def test_a_number_with_the_words_of_another_choice_is_unclear():
    env = dealt(kungfoodenv.GAME, num_players=2)
    while (seat := env.seat(env.agent_selection)).view.question != "rest":
        env.step(seat.parse("pass"))
    one, two = seat.choices()["1"], seat.choices()["2"]
    assert read_reply(f"Answer: 1: {one}", seat.menu) == seat.parse("1")
    assert read_reply(f"Answer: 1: {two}", seat.menu) is None
    assert read_reply("Answer: 1 2", seat.menu) is None


def test_it_asks_again_and_makes_no_move_for_the_model(seat):
    model = replying("the ace, I think", None, "Answer: A1")
    answer = TextBot(model).submit(seat).result()
    assert answer == (1, 0, model.prompts[0], answer.replies, "A1", seat.parse("A1"))
    assert (answer.replies, answer.misses) == (("the ace, I think", "", "Answer: A1"), 2)
    assert "'the ace, I think', named no one choice" in model.prompts[1]
    with pytest.raises(NoChoiceError, match=r"'mine' named no choice, with tries=2.*'or not'"):
        TextBot(replying("no idea", "or not"), tries=2, name="mine").act(seat)


def test_a_failed_call_is_made_again_and_costs_no_try(seat, caplog):
    model = replying(ConnectionError(), TimeoutError(), "A1")
    assert TextBot(model, tries=1).submit(seat).result().replies == ("A1",)
    assert not caplog.text


def test_a_failure_that_lasts_is_the_services(seat, caplog):
    model = replying(*[ConnectionError("no route")] * 9)
    with pytest.raises(ServiceError, match="got no reply: ConnectionError: no route"):
        TextBot(model, retries=3).act(seat)
    assert len(model.prompts) == 4
    assert "no route. Retrying in" in caplog.text


@pytest.mark.parametrize("fault", [SystemExit(), StopIteration(), {"text": "A0"}], ids=repr)
def test_no_fault_of_a_function_stops_the_calls_of_others(seat, fault):
    with pytest.raises(ServiceError):
        TextBot(replying(fault), retries=0).act(seat)
    assert TextBot(replying("A0")).act(seat) == seat.parse("A0")


def test_a_call_that_hangs_is_given_up(seat):
    with pytest.raises(ServiceError, match=r"nothing came in 0\.01 s"):
        TextBot(lambda prompt: asyncio.sleep(60), timeout=0.01, retries=1).act(seat)


@pytest.mark.parametrize("is_async", [False, True], ids=["plain", "async"])
def test_calls_overlap_up_to_the_limit_and_change_no_result(is_async):
    batch, model = kabooenv.batch(12, 0), Model(together=4)
    batch.step(TextBot(pick).act_batch(batch))
    bot = TextBot(model.complete_async if is_async else model, concurrency=4)

    async def in_a_notebook():
        return agents.load(copy.deepcopy(bot), batch.rules).act_batch(batch)

    actions = asyncio.run(in_a_notebook())
    assert (model.most_at_once, len(model.prompts)) == (4, 12)
    assert actions.tolist() == TextBot(pick, concurrency=1).act_batch(batch).tolist()
    assert len(set(actions)) > 1


def test_calls_that_still_wait_are_dropped_after_a_failure(seat):
    batch, prompts, has_failed = kabooenv.batch(20, 0), [], threading.Event()
    batch.step(TextBot(pick).act_batch(batch))

    def complete(prompt):
        prompts.append(prompt)
        if len(prompts) == 1:
            raise ConnectionError
        has_failed.wait(60)
        return "A0"

    bot = TextBot(complete, concurrency=1, retries=0)
    with pytest.raises(ServiceError):
        bot.act_batch(batch)
    has_failed.set()
    bot.act(seat)  # which queues behind any that are left
    assert len(prompts) <= 3


@pytest.mark.parametrize("rules", [RULES, kungfoodenv.Rules(num_players=2, max_turns=4)])
def test_a_prompt_has_the_rules_and_the_whole_game_and_comes_only_with_a_choice(rules):
    model = Model()
    record = watch(rules, ["random", TextBot(model)], seed=0)
    seats = (env.seat("player_1") for env in record.positions())
    with_a_choice = [seat for seat in seats if len(seat.legal_actions) > 1]
    assert len(with_a_choice) > 2
    for seat, prompt in zip(with_a_choice, model.prompts, strict=True):
        assert rules.primer() in prompt
        assert "\n".join(seat.history()) in prompt


def test_it_is_a_learners_opponent():
    model = Model()
    envs = gymnasium.make_vec(
        "cardtable/Kaboo-v0", 4, opponents=TextBot(model), num_players=2, max_turns=4
    )
    envs.reset(seed=0)
    for _ in range(8):
        envs.step(envs.unwrapped.action_masks().argmax(axis=1))
    assert len(model.prompts) > 8
    assert all("dealt" in prompt for prompt in model.prompts)


def test_from_memory_it_is_told_the_same_wherever_it_plays():
    model = Model()
    record = watch(RULES, [TextBot(model, memory="none"), "random"], seed=1)
    seats = (env.seat("player_0") for env in record.positions(memory="none"))
    assert model.prompts == [prompt_for(seat) for seat in seats if len(seat.legal_actions) > 1]
    with pytest.raises(ValueError, match='memory="none"'):
        TextBot(model, memory="none").act(play(dealt(kabooenv.GAME), 1).seat("player_0"))


@pytest.mark.parametrize("seed", range(6))
def test_from_memory_twin_deals_give_the_same_prompts(seed):
    """The cards that the seat is never shown lie elsewhere in the twin's deck."""
    options = {"num_players": 3, "max_turns": 6, "call": "claim", "tap_order": "seat"}
    env, rng = kabooenv.env(memory="none", **options), random.Random(seed)
    deck = rng.sample(env.rules.cards, 52)
    env.reset(seed=seed, options={"deck": deck})
    seats = [env.seat("player_0") for _ in questions(env, seed)]
    seen = {card for s in seats for cards in (*s.view.slots, s.view.discards) for card in cards}
    seen |= {seat.view.held for seat in seats}
    hidden = [card for card in deck if card not in seen]
    elsewhere = dict(zip(hidden, hidden[1:] + hidden[:1], strict=True))
    twin = kabooenv.env(memory="none", **options)
    twin.reset(seed=seed, options={"deck": [elsewhere.get(card, card) for card in deck]})
    assert any(card in elsewhere for hand in twin.reveal().slots for card in hand)
    for seat, action in zip(seats, env.history, strict=True):
        assert prompt_for(twin.seat("player_0")) == prompt_for(seat)
        twin.step(action)


@pytest.mark.parametrize("seed", range(3))
def test_from_memory_a_prompt_has_every_glimpse_and_no_reminder(seed):
    env, glimpsed = dealt(kabooenv.GAME, seed, num_players=3, max_turns=15, memory="none"), set()
    on_the_pile = ()
    for _ in questions(env, seed):
        if env.agent_selection == "player_0":
            seat = env.seat("player_0")
            view, fresh = seat.scene.view, set(FACE.findall(" ".join(seat.events())))
            glimpsed |= set(FACE.findall(seat.text()))
            assert glimpsed <= set(FACE.findall(" ".join(seat.history())))
            # A card in a slot is named only if it has just been shown, or was on the discards.
            shown = {card_name(card, "") for hand in view.slots for card in hand} - {""}
            assert shown <= fresh | set(map(card_name, on_the_pile))
            on_the_pile = view.discards


@pytest.mark.parametrize(
    "bad",
    [{"complete": "gpt"}, {"tries": 0}, {"concurrency": 0}, {"timeout": 0}, {"memory": None}],
    ids=str,
)
def test_a_bad_argument_is_named(bad):
    with pytest.raises(ValueError, match=f"^{next(iter(bad))} must be"):
        TextBot(**{"complete": pick, **bad})
