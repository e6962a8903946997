"""Exact exploitability and equilibria, against known values and against games that are played."""

import csv
import importlib
import json

import numpy as np
import pytest
import safetensors.numpy

import agents
import kabooenv
import kungfoodenv
from agents.exact import exploitability, solve
from agents.exact.tree import tree_of
from agents.match import from_every_seat
from agents.network import weights
from cardtable.core.game import MAX_MOVES
from cardtable.core.observer import Observer
from experiments.cli import main
from kabooenv.smallkaboo_v0 import GAME, Rules
from tests.brute_force import action_values
from tests.playing import dealt
from tests.processes import ROOT

ONE_TURN, TWO_TURNS = Rules(max_turns=1), Rules()


def uniform(observations, masks):
    return masks / masks.sum(axis=1, keepdims=True)


def random_network(rules, state_size=0, **settings):
    """Its choices depend strongly on all that it is shown, and on its state."""
    rng, size = np.random.default_rng(0), Observer(rules, **settings).layout.size
    into = rng.normal(size=(size + state_size, 8)) / 2
    out = rng.normal(size=(8, len(rules.action_names)))

    def function(observations, masks, *state):
        hidden = np.tanh(np.hstack([observations, *state]) @ into)
        chances = np.exp(hidden @ out) * masks
        return (chances, hidden) if state else chances

    return agents.Policy(function, state_size=state_size, **settings)


def assert_earns(values, bots, rules):
    """In games that are played, the first bot at each seat in turn against the second."""
    own, others = (agents.load(bot, rules) for bot in bots)
    games, seats, seeds = from_every_seat(rules, np.arange(6000, dtype=np.uint64))
    mine, rewards = (1 << seats).astype(np.uint8), np.zeros((len(games), rules.num_players), "f4")
    own.prepare(games)
    others.prepare(games)
    while not games.over.all():
        own.play_seats(games, mine, seeds, rewards)
        others.play_seats(games, ~mine, seeds, rewards)
    for seat, value in enumerate(values):
        earned = rewards[seats == seat, seat].astype(float)
        assert earned.mean() == pytest.approx(value, abs=3.5 * earned.std() / len(earned) ** 0.5)


@pytest.mark.parametrize(
    ("rules", "states", "bests", "gap", "value"),
    [
        (ONE_TURN, (118, 776), (0.529461, 0.258118), 0.393790, 0.3646),
        (TWO_TURNS, (41_601, 46_084), (0.699459, 0.468135), 0.583797, 0.0745),
    ],
)
def test_the_known_values_of_small_kaboo(rules, states, bests, gap, value):
    for policy in "random", agents.Policy(uniform, observation="float", actions="legal"):
        result = exploitability(policy, rules)
        assert result.information_states == states
        assert result.best_response_values == pytest.approx(bests, abs=1e-6)
        assert (result.exploitability, result.nash_conv / 2) == pytest.approx((gap, gap), abs=1e-6)
    equilibrium = solve(rules, 1e-4)
    result = exploitability(equilibrium, rules)
    assert result.exploitability == pytest.approx(equilibrium.exploitability)
    assert result.exploitability <= 1e-4
    assert result.values[0] == pytest.approx(value, abs=2.5e-4)
    assert tree_of(rules).infosets["moves"].max() < rules.max_moves <= MAX_MOVES


@pytest.mark.parametrize(
    "settings",
    [
        {"observation": "float", "actions": "sensible"},
        {"observation": "raw", "actions": "legal", "memory": "none"},
        {"observation": "float", "actions": "sensible", "state_size": 8},
        {"observation": "float", "actions": "legal", "memory": "none", "state_size": 8},
    ],
)
def test_a_policy_and_its_best_response_earn_in_play_what_was_worked_out(settings):
    policy = random_network(TWO_TURNS, **settings)
    result = exploitability(policy, TWO_TURNS)
    assert_earns(result.values, (policy, policy), TWO_TURNS)
    assert_earns(result.best_response_values, (result.best_response, policy), TWO_TURNS)


def test_a_recurrent_policy_is_led_through_the_questions_that_it_meets_in_play():
    """It calls only at its first question, and so plays as one that reads the turn."""

    def calls(may, masks):
        weights = masks * np.where(np.arange(masks.shape[1]) == 3, 9.0 * may[:, None], 1)
        return weights / weights.sum(axis=1, keepdims=True)

    def by_state(observations, masks, state):
        return calls(state[:, 0] == 0, masks), state + 1

    def by_table(observations, masks):
        return calls(TWO_TURNS.layout["top"].read(observations)[:, 0] == 0, masks)

    shown = {"observation": "raw", "actions": "legal"}
    counts = agents.Policy(by_state, state_size=1, memory="none", **shown)
    results = [exploitability(p, TWO_TURNS) for p in (counts, agents.Policy(by_table, **shown))]
    assert results[0].best_response_values == pytest.approx(results[1].best_response_values)


def test_a_policy_is_asked_in_batches_and_once_for_each_observation():
    shown = []

    def policy(observations, masks):
        shown.append(observations.copy())
        return uniform(observations, masks)

    counted = agents.Policy(policy, observation="raw", actions="legal")
    result = exploitability([counted, "random"], TWO_TURNS)
    asked = np.concatenate(shown)
    assert len(asked) == len(np.unique(asked, axis=0)) < result.information_states[0]
    assert len(shown) < 10


@pytest.mark.parametrize(
    "options", [{"num_players": 3}, {"taps": "any", "reward": "score", "ranks": "AAAA7777"}]
)
def test_other_tables(options):
    rules = Rules(**{"max_turns": 1, "ranks": "AAAA7777Q", **options})
    result = exploitability("heuristic", rules)
    assert result.exploitability == result.nash_conv / rules.num_players > 0
    assert_earns(result.values, ("heuristic", "heuristic"), rules)
    assert_earns(result.best_response_values, (result.best_response, "heuristic"), rules)
    assert tree_of(rules).infosets["moves"].max() < rules.max_moves


def test_values_are_those_of_playing_every_deal_out():
    bot, value = agents.load("random", ONE_TURN), 0
    for seen in "AS", "7S", "QS":
        rest = [card for card in ONE_TURN.cards if card != seen]
        value += np.mean([*action_values(bot, [rest[0], seen, *rest[1:]], []).values()]) / 3
    assert exploitability(bot, ONE_TURN).values == pytest.approx((2 * value - 1, 1 - 2 * value))


def test_the_example_draws_a_falling_curve(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    example = importlib.import_module("exploitability_curve")
    (_, first), *_, (_, last) = example.self_play(100_000, 0, 0.1, turns=1)
    assert last < first < exploitability("random", ONE_TURN).exploitability * 1.2
    ((_, recurrent),) = example.from_memory(8192, 0, 0.1, turns=1, checkpoints=1)
    assert 0 < recurrent < 1


def test_a_policy_for_each_seat():
    both = exploitability(["heuristic", "random"], ONE_TURN).best_response_values
    assert both[0] == exploitability("random", ONE_TURN).best_response_values[0]
    assert both[1] == exploitability("heuristic", ONE_TURN).best_response_values[1]
    with pytest.raises(ValueError, match="one policy, or 2: one for each seat"):
        exploitability(["random"] * 3, ONE_TURN)


def test_a_weights_file_at_a_temperature(tmp_path):
    layers, rng = weights.blank_layers(ONE_TURN), np.random.default_rng(0)
    for name in layers.dtype.names:
        layers[name] = rng.normal(size=layers[name].shape) / 6
    path = tmp_path / "weights.safetensors"
    weights.save(path, ONE_TURN, weights.Network(layers, ONE_TURN.options(), "", 0, 0))
    assert_earns(exploitability(f"{path}@1", ONE_TURN).values, [f"{path}@1"] * 2, ONE_TURN)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (kabooenv.Rules(num_players=2), "give tap_order='seat'"),
        (kungfoodenv.Rules(), "does not list its deals"),
        (Rules(rounds=2), "give rounds=1"),
        (Rules(max_turns=8), "may be shuffled again: lower max_turns"),
        (Rules(ranks=None), "over 50,000 deals: shrink one of .*ranks=None"),
        (Rules(max_turns=5), "histories.*: shrink one of max_turns=5"),
    ],
)
def test_a_game_with_other_chance_or_too_large_is_refused(rules, message):
    with pytest.raises(ValueError, match=message):
        exploitability("random", rules)


def test_chance_that_a_game_does_not_own_up_to_is_found(monkeypatch):
    monkeypatch.setattr(Rules, "deals", lambda self: iter([(self.cards, 1.0)]))
    with pytest.raises(ValueError, match="draws random numbers after the deal"):
        exploitability("random", Rules(tap_order="random"))


def test_what_cannot_be_measured_or_solved_is_refused():
    with pytest.raises(ValueError, match="has no probabilities"):
        exploitability(lambda seat: 0, ONE_TURN)
    with pytest.raises(ValueError, match="cannot play"):
        exploitability(agents.load("random", TWO_TURNS), ONE_TURN)
    with pytest.raises(ValueError, match="only for num_players=2"):
        solve(Rules(num_players=3))
    for target in 0, float("nan"), "0.1":
        with pytest.raises(ValueError, match="target must be"):
            solve(ONE_TURN, target)


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    path = str(tmp_path_factory.mktemp("solved") / "new" / "equilibrium.safetensors")
    assert main(["solve", "smallkaboo", "--rule", "max_turns=1", "--out", path]) == 0
    return path


def test_the_file_is_a_bot_for_a_seat_and_for_a_batch(solved):
    result = exploitability(solved, ONE_TURN)
    assert result.exploitability <= 1e-3
    assert_earns(result.values, (solved, solved), ONE_TURN)
    bot, batch = agents.load(solved, ONE_TURN), GAME.make_batch(20, 0, max_turns=1)
    envs = [dealt(GAME, int(seed), max_turns=1) for seed in batch.seeds]
    while not batch.done.any():
        seats = [env.seat(env.agent_selection) for env in envs]
        assert (bot.probabilities(batch) == [bot.probabilities(seat) for seat in seats]).all()
        actions = [bot.act(seat) for seat in seats]
        batch.step(actions)
        for env, action in zip(envs, actions, strict=True):
            env.step(action)


def test_the_file_plays_in_a_tournament(solved, tmp_path):
    flags = f"--rule max_turns=1 --deals 200 --workers 1 --out {tmp_path / 'run'}"
    assert main(["tournament", "smallkaboo", "--bots", solved, "random", *flags.split()]) == 0
    with (tmp_path / "run" / "ratings.csv").open(encoding="utf-8-sig") as file:
        (own,) = (row for row in csv.DictReader(file) if "random" not in row["bot"])
    first = exploitability([solved, "random"], ONE_TURN).values[0]
    second = exploitability(["random", solved], ONE_TURN).values[1]
    assert own["forfeits"] == "0"
    assert float(own["win_rate_low"]) < 0.5 + (first + second) / 4 < float(own["win_rate_high"])


def test_the_command_writes_the_figures_and_a_best_response(tmp_path, capsys):
    flags = f"smallkaboo --rule max_turns=1 --bot random --exact --out {tmp_path}"
    assert main(["exploit", *flags.split()]) == 0
    assert "0.393790" in capsys.readouterr().out
    written = json.loads((tmp_path / "exploit.json").read_text("utf-8"))
    assert written["information_states"] == [118, 776]
    response = exploitability([tmp_path / "best-response.safetensors", "random"], ONE_TURN)
    assert response.values[0] == pytest.approx(written["best_response_values"][0])


def test_the_bot_refuses_a_game_whose_past_it_cannot_know(solved):
    env = dealt(GAME, max_turns=1)
    env.step(env.action_names.index("draw"))
    with pytest.raises(ValueError, match="needs the game from its deal on"):
        agents.load(solved, ONE_TURN).act_batch(env.seat("player_0").sample_worlds(2, 0))


def test_a_file_for_other_rules_or_damaged_is_refused(solved, tmp_path):
    with pytest.raises(ValueError, match="is a strategy for max_turns=1, not 2"):
        agents.load(solved, TWO_TURNS)
    with safetensors.safe_open(solved, "numpy") as file:
        metadata = file.metadata()
    tensors, path = safetensors.numpy.load_file(solved), tmp_path / "damaged.safetensors"
    for name, tensor in tensors.items():
        safetensors.numpy.save_file(tensors | {name: tensor[1:]}, path, metadata)
        with pytest.raises(ValueError, match="is damaged"):
            agents.load(path, ONE_TURN)
