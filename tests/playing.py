"""Random options and random play, for either game."""

import dataclasses
import random

import numpy as np
from hypothesis import strategies as st

from cardtable.core.options import IntRange, OneOf
from cardtable.core.rng import MAX_SEED

SEEDS = st.integers(0, MAX_SEED)
_KEPT_SHORT = {"max_turns": st.integers(1, 30), "rounds": st.integers(1, 3)}


def any_options(game):
    """A strategy for all that the options admit, in games that are short."""
    choices = {}
    for field in dataclasses.fields(game.rules):
        admits = field.metadata["admits"]
        if isinstance(admits, OneOf):
            choices[field.name] = st.sampled_from(admits.choices)
        elif isinstance(admits, IntRange):
            numbers = st.integers(admits.low, admits.high)
            choices[field.name] = numbers | st.none() if admits.or_none else numbers
    options = {name: _KEPT_SHORT.get(name, choices[name]) for name in choices}
    return st.fixed_dictionaries(options).flatmap(_with_a_deck)


def _with_a_deck(options):
    """Kaboo's hands must fit their slots, and its deck must have a card more than is dealt."""
    if "hand_size" not in options:
        return st.just(options)
    fitted = options | {"max_slots": max(options["max_slots"], options["hand_size"])}
    sizes = st.integers(options["num_players"] * options["hand_size"] + 1, 52)
    orders = st.permutations("A23456789TJQK" * 4)
    decks = st.builds(lambda ranks, size: "".join(ranks[:size]), orders, sizes)
    return (st.none() | decks).map(lambda ranks: fitted | {"ranks": ranks})


def dealt(game, seed=0, **options):
    env = game.make_env(**options)
    env.reset(seed=seed)
    return env


def legal_actions(env):
    return np.flatnonzero(env.observe(env.agent_selection)["action_mask"]).tolist()


def choose(env, rng):
    """A random verb, then a random object. Uniform play would hardly ever pass up a tap."""
    by_verb = {}
    for action in legal_actions(env):
        by_verb.setdefault(env.action_names[action].partition(":")[0], []).append(action)
    return rng.choice(rng.choice(list(by_verb.values())))


def questions(env, seed=0):
    """Plays a game to its end. Before each step, it yields the action to come."""
    rng = random.Random(seed)
    while env.outcome is None:
        action = choose(env, rng)
        yield action
        env.step(action)


def play(env, steps=None, seed=0):
    """Plays that many steps, or to the end."""
    for played, _ in enumerate(questions(env, seed)):
        if played == steps:
            break
    return env


def all_cards(table):
    """Every card in a `reveal()`, sorted."""
    if hasattr(table, "slots"):
        places = [*table.slots, [table.held]]
    else:
        places = [*table.hands, table.table, table.gone]
    return sorted(card for place in [*places, table.pile, table.discards] for card in place if card)


def as_lists(observation):
    return {key: array.tolist() for key, array in observation.items()}
