"""A small open language model, run on this machine, plays a tournament.

    pip install torch "transformers>=5.27"
    python examples/text_bot.py smallkaboo --deals 5

Its prompts and replies are in transcripts.jsonl, in the run's folder.
"""

import argparse

import agents
from cardtable.core.registry import find
from experiments.tournament import Settings, print_results, tournament

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class LocalModel:
    """A chat model of Hugging Face's, or in a folder, as a function from a prompt to a reply."""

    def __init__(self, name):
        import transformers

        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self.model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype="float32")
        self.cache, self.cached = transformers.DynamicCache(), []

    def __call__(self, prompt):
        # So small a model cannot reason, so its reply is begun for it.
        chat = [{"role": "user", "content": prompt}, {"role": "assistant", "content": "Answer:"}]
        inputs = self.tokenizer.apply_chat_template(
            chat, continue_final_message=True, return_tensors="pt", return_dict=True
        )
        tokens = inputs["input_ids"][0].tolist()
        # A prompt starts as the last did, and that part need not be read again.
        pairs = enumerate(zip(self.cached, tokens[:-1], strict=False))
        shared = next((at for at, (old, new) in pairs if old != new), 0)
        if surplus := self.cache.get_seq_length() - shared:
            self.cache.crop(-surplus)
        self.cached = tokens
        output = self.model.generate(**inputs, cache=self.cache, max_new_tokens=8, do_sample=False)
        return "Answer:" + self.tokenizer.decode(output[0, len(tokens) :], skip_special_tokens=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("game", nargs="?", default="smallkaboo")
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--opponent", default="heuristic")
    parser.add_argument("--deals", type=int, default=5)
    parser.add_argument("--out")
    args = parser.parse_args()

    # One call at a time, since they share the model's cache.
    bot = agents.TextBot(LocalModel(args.model), concurrency=1, name=args.model, retries=0)
    rules = find(args.game).rules(num_players=2)
    print_results(tournament(Settings(rules, [bot, args.opponent], args.deals, args.out)))


if __name__ == "__main__":
    main()
