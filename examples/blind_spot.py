r"""A Kung Food bot with a hole, for `cardtable exploit` to find. From this folder:

cardtable exploit kungfood --players 2 --bot blind_spot:lets_ro_through \
    --steps 1500000 --learning-rate 0.002 --ent-coef 0.01 --test-games 6000 --out found
python blind_spot.py ppo found/weights.safetensors
"""

import collections
import functools
import sys

import agents
import kungfoodenv


@functools.cache
def heuristic(rules):
    return agents.load("heuristic", rules)


def lets_ro_through(seat):
    """`heuristic`, but it never blocks an attack with the sound Ro."""
    action, cards = heuristic(seat.rules).act(seat), seat.rules.deck.by_id
    card = cards.get(seat.action_names[action].removeprefix("card:"))
    may_block = card and card.type in ("block", "path") and seat.view.question == "block"
    if may_block and cards[seat.view.table[-1]].sound == "Ro":
        return seat.action_names.index("pass")
    return action


def sounds_of_attacks(name, deals):
    """How often a bot plays each sound against the one with the hole."""
    env, sounds = kungfoodenv.env(num_players=2), collections.Counter()
    bot = agents.load(name, env.rules)
    for deal in range(deals):
        env.reset(seed=deal)
        while env.outcome is None:
            seat = env.seat(env.agent_selection)
            is_own = seat.index == deal % 2
            action = bot.act(seat) if is_own else lets_ro_through(seat)
            card = env.rules.deck.by_id.get(env.action_names[action].removeprefix("card:"))
            is_attack = card and card.type == "attack"
            if is_own and is_attack and seat.view.question not in ("rest", "discard"):
                sounds[card.sound] += 1
            env.step(action)
    return sounds


if __name__ == "__main__":
    for name in sys.argv[1:]:
        sounds = sounds_of_attacks(name, deals=300)
        print(f"{name}: {sounds['Ro'] / sounds.total():.0%} of {sounds.total()} attacks are Ro")
