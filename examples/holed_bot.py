"""Kung Food's `heuristic` with a hole, for `cardtable exploit` to find. From this folder:

cardtable exploit kungfood --players 2 --bot holed_bot:never_blocks_ro --start-from ppo
"""

import functools

import agents

heuristic = functools.cache(lambda rules: agents.load("heuristic", rules))


def never_blocks_ro(seat):
    sections, observation = seat.rules.layout, seat.observation["observation"]
    question = sections["question"]
    if question.read(observation)[question.columns.index("block")]:
        attack = seat.rules.deck.kinds[sections["last_played"].read(observation).argmax()]
        if attack.sound == "Ro" and 0 in seat.legal_actions:
            return 0
    return heuristic(seat.rules).act(seat)
