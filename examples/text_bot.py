"""A bot made of any function from a prompt to a reply, such as a language model.

    pip install torch "transformers>=5.27"
    python examples/text_bot.py kaboo --games 10

That plays a small open model against a built-in bot, and counts how often it named a choice. To
rate it, from this folder:

    cardtable tournament kaboo --players 2 --bots text_bot:SmallModel random --deals 5 --workers 1
"""

import argparse
import functools
from collections import Counter
from typing import ClassVar

import kabooenv
from experiments.play import watch
from kungfoodenv import kungfood_v1

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
RULES = {"kaboo": kabooenv.Rules, "kungfood-v1": kungfood_v1.Rules}


def text_bot(reply, tries=3):
    """A class of bot that asks `reply(prompt)`. After that many tries it takes the first choice."""

    class TextBot:
        # Questions, by the try that named a choice, or None if none did.
        answered_at: ClassVar = Counter()

        def __init__(self):
            self.earlier = []  # events that were told at questions with one answer

        def act(self, seat):
            if len(seat.legal_actions) == 1:
                self.earlier += seat.events()
                return seat.legal_actions[0]
            prompt = prompt_for(seat, self.earlier)
            # From memory, the table forgets, so the bot keeps all that it has been told.
            self.earlier = [*self.earlier, *seat.events()] if seat.memory == "none" else []
            for attempt in range(1, tries + 1):
                answer = reply(prompt)
                try:
                    action = seat.parse(answer)
                except ValueError as error:
                    prompt += f"\n\n{error}. Answer with one word from that list."
                else:
                    self.answered_at[attempt] += 1
                    return action
            self.answered_at[None] += 1
            return seat.legal_actions[0]

    return TextBot


def prompt_for(seat, earlier):
    choices = "\n".join(f"{key}: {does}" for key, does in seat.choices().items())
    parts = [
        f"You are playing {seat.rules.game.title}. {seat.rules.primer(seat.memory)}",
        "\n".join(["Earlier:", *earlier]) if earlier else "",
        seat.text(),
        choices,
        f"Which do you choose? Answer with one word from this list: {', '.join(seat.choices())}.",
    ]
    return "\n\n".join(filter(None, parts))


class LocalModel:
    """A chat model of Hugging Face's, or in a folder, as a function from a prompt to a reply."""

    def __init__(self, name):
        import transformers

        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self.model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype="float32")
        self.cache, self.cached = transformers.DynamicCache(), []

    def __call__(self, prompt):
        chat = [{"role": "user", "content": prompt}]
        inputs = self.tokenizer.apply_chat_template(
            chat, add_generation_prompt=True, return_tensors="pt", return_dict=True
        )
        tokens = inputs["input_ids"][0].tolist()
        # Every prompt starts with the rules, which need not be read again.
        pairs = enumerate(zip(self.cached, tokens[:-1], strict=False))
        shared = next((at for at, (old, new) in pairs if old != new), 0)
        if surplus := self.cache.get_seq_length() - shared:
            self.cache.crop(-surplus)
        self.cached = tokens
        output = self.model.generate(**inputs, cache=self.cache, max_new_tokens=16, do_sample=False)
        return self.tokenizer.decode(output[0, len(tokens) :], skip_special_tokens=True)


local_model = functools.cache(LocalModel)
SmallModel = text_bot(lambda prompt: local_model(MODEL)(prompt))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("game", nargs="?", choices=RULES, default="kaboo")
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--opponent", default="heuristic")
    parser.add_argument("--games", type=int, default=2)
    args = parser.parse_args()

    rules, bot = RULES[args.game](num_players=2), text_bot(local_model(args.model))
    for game in range(args.games):
        seat, bots = game % 2, [args.opponent]
        bots.insert(seat, bot)
        outcome = watch(rules, bots, seed=game // 2).replay().outcome  # each deal from both seats
        print(f"game {game}: {'won' if seat in outcome.winners else 'lost'}, {outcome}", flush=True)
    tried = bot.answered_at
    print(
        f"Of {tried.total()} questions it named a choice at once in {tried[1]}, "
        f"when asked again in {tried.total() - tried[1] - tried[None]}, and never in {tried[None]}."
    )


if __name__ == "__main__":
    main()
