"""`cardtable train` and `cardtable exploit`."""

import csv
import json
import shlex

import numpy as np
import pytest

import agents
import kabooenv
from agents import description
from agents.match import win_rate, win_shares
from agents.network import weights
from agents.network.bot import NetworkBot
from agents.registry import weights_path
from experiments.cli import main
from experiments.training import checkpoint
from experiments.training.env import TrainingEnv
from experiments.training.exploit import Exploit, exploit, own_folder
from experiments.training.run import train
from experiments.training.settings import Training
from experiments.training.start import start_layers
from kungfoodenv import kungfood_v1

RULES = kabooenv.Rules(num_players=2)
TINY = {"games": 32, "rollout": 8, "minibatch": 128, "curve_games": 16, "checkpoints": 4}
QUICK = {"games": 256, "minibatch": 512, "curve_games": 400, "checkpoints": 2}


def test_a_short_run_learns(game, tmp_path):
    rules = game.rules(num_players=2)
    trained = train(Training(rules, tmp_path, 160_000, **QUICK))
    assert trained.curve[-1].win_rate > trained.curve[0].win_rate + 0.1
    bots = (agents.load(bot, rules) for bot in (trained.weights, "random"))
    assert win_rate(*bots, deals=200, seed=0).mean > 0.8
    with (tmp_path / "curve.csv").open() as file:
        assert [int(row["steps"]) for row in csv.DictReader(file)] == [0, 81_920, 163_840]
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert list((tmp_path / "tensorboard").glob("events.out.tfevents.*"))


def test_a_stopped_run_goes_on_from_its_checkpoint(tmp_path):
    def stop_half_way(line):
        if line.startswith("step") and "512" in line:
            raise KeyboardInterrupt

    settings, said = Training(RULES, tmp_path, 1024, tables=(2, 5), **TINY), []
    with pytest.raises(KeyboardInterrupt):
        train(settings, stop_half_way)
    half_way = weights.read(tmp_path / "weights.safetensors", RULES)
    trained = train(settings, said.append)
    assert said[0] == "going on from step 512"
    assert [point.steps for point in trained.curve if point.players == 5] == [
        0,
        256,
        512,
        768,
        1024,
    ]
    change = weights.read(trained.weights, RULES).layers["core"] - half_way.layers["core"]
    assert 0 < abs(change).max() < 0.02


def test_the_recorded_command_makes_the_same_network(tmp_path, monkeypatch):
    rules = kabooenv.Rules(pairs=True)
    recipe = {"tables": (4, "2,rounds=2,gamma=0.9"), "branches": 3, "average": 0.5, **TINY}
    settings = Training(rules, tmp_path / "a" / "run", 512, value_weight=2, **recipe)
    first = weights.read(train(settings).weights, rules)
    monkeypatch.chdir(tmp_path)
    assert main(shlex.split(first.command)[1:]) == 0
    again = weights.read(tmp_path / "run" / "weights.safetensors", rules)
    assert again.layers.tobytes() == first.layers.tobytes()


@pytest.mark.parametrize("start", ["ppo-v0", "kaboo-v0/ppo-v0"])
def test_a_run_starts_from_a_network_of_other_options(tmp_path, start):
    rules = kabooenv.Rules(num_players=2, pairs=True)
    with pytest.raises(ValueError, match="was trained with pairs=False"):
        agents.load("ppo-v0", rules)
    settings = Training(rules, tmp_path, 256, start_from=start, **TINY | {"curve_games": 100})
    assert train(settings).curve[0].win_rate > 0.3


def test_a_start_that_knows_the_rules_takes_small_steps(tmp_path):
    def rate(rules=RULES, **given):
        return checkpoint.read(Training(rules, tmp_path, **given))[0].learning_rate

    assert rate(start_from="ppo") < rate() == rate(start_from="ppo", actions="legal")
    assert rate(RULES.replace(pairs=True), start_from="ppo-v0") == rate()
    assert rate(start_from="ppo", learning_rate=0.1) == 0.1


def test_a_network_plays_the_options_of_its_tables_and_no_others(tmp_path):
    tables = ("2,pairs=true", "3,call=claim")
    path = train(Training(RULES, tmp_path, 256, tables=tables, **TINY)).weights
    agents.load(path, RULES.replace(pairs=True, call="claim"))
    with pytest.raises(ValueError, match="trained with showdown='lowest',"):
        agents.load(path, RULES.replace(showdown="callers"))


def test_a_start_of_an_earlier_format_plays_as_it_did():
    layers = start_layers("ppo-v0", RULES, 2)
    assert layers.itemsize > weights.blank_layers(RULES, 1, 1).itemsize
    widened = NetworkBot("widened", RULES, 0, layers)
    shares = win_shares(widened, agents.load("ppo-v0", RULES), np.arange(100, dtype=np.uint64))
    assert (shares == 0.5).all()


def test_the_average_is_that_of_the_last_snapshots(tmp_path):
    def snapshots(average):
        train(Training(RULES, tmp_path / str(average), 1024, average=average, **TINY))
        paths = sorted((tmp_path / str(average) / "snapshots").iterdir())
        return [weights.read(path, RULES).layers["core"] for path in paths]

    plain, averaged = snapshots(0), snapshots(0.5)
    assert abs(plain[-1] - averaged[-1]).max() > 1e-5
    np.testing.assert_allclose(averaged[-1], np.mean(plain[-3:], axis=0), atol=1e-7)


def test_threads_change_no_game(monkeypatch):
    def features(threads):
        bots = [agents.load("heuristic", RULES)]
        env = TrainingEnv(RULES, (2,), 32, lambda rules: bots, threads=threads)
        env.seed(0)
        env.reset()
        return [env.step(env.action_masks().argmax(axis=1))[0].tobytes() for _ in range(40)]

    monkeypatch.setattr("experiments.training.env.MOST_PART", 5)
    assert features(3) == features(1)


def test_a_game_that_nobody_wins_counts_as_lost(tmp_path):
    rules = kungfood_v1.Rules(num_players=3, max_turns=3, starting_ki=500)
    trained = train(Training(rules, tmp_path, 256, start_from="kungfood-v0/ppo", **TINY))
    assert [point.win_rate for point in trained.curve] == [0, 0]
    assert min(point.margin for point in trained.curve) > 0.4  # from five deals
    assert "kungfood-v1 " in (command := weights.read(trained.weights, rules).command)
    assert "--start-from kungfood-v0/ppo-v0 " in command


def test_a_game_with_no_features_is_refused_at_once(tmp_path, monkeypatch, capsys):
    monkeypatch.delitem(description._DESCRIPTIONS, "kaboo-v0")
    for command in (["train"], ["exploit", "--bot", "random"]):
        assert main([*command, "kaboo", "--out", str(tmp_path / "run")]) == 1
        assert "kaboo-v0 has no features for the built-in network" in capsys.readouterr().err


def test_a_network_may_be_trained_on_all_legal_actions(tmp_path):
    def offers_all(actions):
        env = TrainingEnv(
            RULES, (2,), 32, lambda rules: [agents.load("ppo", rules)], actions=actions
        )
        env.seed(0)
        env.reset()
        batch, same = env.parts[0].batch, []
        for _ in range(4):
            env.step(env.action_masks().argmax(axis=1))
            same.append(env.action_masks().sum() == batch.states.action_masks().sum())
        return all(same)

    assert offers_all("legal")
    assert not offers_all("sensible")
    flags = "--actions legal --steps 256 --num-envs 32 --n-steps 8 --curve-games 16 --test-games 16"
    assert (
        main(["exploit", "kaboo", "--bot", "random", "--out", str(tmp_path), *flags.split()]) == 0
    )
    assert weights.read(tmp_path / "weights.safetensors", RULES).actions == "legal"


def test_a_teacher_gives_a_head_start(tmp_path):
    settings = Training(RULES, tmp_path, 256, teacher="heuristic", demonstrations=12_000, **QUICK)
    assert train(settings).curve[0].win_rate > 0.2


@pytest.mark.parametrize("memory", ["perfect", "none"])
def test_a_policy_is_an_opponent_a_teacher_and_a_victim(tmp_path, memory):
    rows = []

    def last_action(observations, masks, state):
        rows.append(len(masks))
        return masks * (masks.cumsum(axis=1) == masks.sum(axis=1, keepdims=True)), state + 1

    policy = agents.Policy(last_action, "float", "sensible", "last", memory, state_size=1)
    training = Training(RULES, tmp_path, 256, teacher=policy, demonstrations=64, **TINY)
    assert exploit(Exploit(policy, training, test_games=16)).games == 16
    assert TINY["games"] in rows
    stored = json.loads((tmp_path / "exploit.json").read_text())
    assert stored["bot"] == "last"
    assert (
        "--opponents last --eval-opponent last --start-from ppo-v1 --teacher last "
        in stored["training"]
    )


def test_shaping_changes_a_games_rewards_by_a_constant():
    def env(shaping):
        made = TrainingEnv(
            RULES, (2, 3), 8, lambda rules: [agents.load("heuristic", rules)], shaping
        )
        made.seed(0)
        made.reset()
        return made

    plain, shaped = env(False), env(True)
    at_the_deal, extra, ended = shaped._potentials, np.zeros(8), np.zeros(8, bool)
    while not ended.all():
        actions = plain.action_masks().argmax(axis=1)
        (_, reward, done, _), shaped_reward = plain.step(actions), shaped.step(actions)[1]
        extra += (shaped_reward - reward) * ~ended
        ended |= done
    assert abs(at_the_deal).max() > 0.05
    assert extra == pytest.approx(-at_the_deal, abs=1e-4)


def test_a_discount_makes_no_loss_worth_putting_off():
    rules, gamma = kungfood_v1.Rules(num_players=3, starting_ki=1000, max_turns=9), 0.9
    env = TrainingEnv(rules, ["3,gamma=0.9"], 1, lambda rules: [agents.load("random", rules)])
    env.seed(0)
    env.reset()
    rewards, done = [], [False]
    while not done[0]:
        _, reward, done, _ = env.step(env.action_masks().argmax(axis=1))
        rewards.append(reward[0])
    assert len(rewards) > 2
    assert np.dot(rewards, gamma ** np.arange(len(rewards))) == pytest.approx(-0.5)


def test_tables_that_may_stall_have_a_discount_unless_one_is_given():
    def discounts(rules, **given):
        return [table.gamma for table in Training(rules, "", tables=(2, 4), **given).each_table()]

    assert discounts(kungfood_v1.Rules()) == [1, 0.99]
    assert discounts(kungfood_v1.Rules(), gamma=1) == discounts(RULES) == [1, 1]


def test_a_small_game_is_trained_and_exploited_at_its_own_size(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    tiny = "--steps 256 --num-envs 32 --n-steps 8 --curve-games 16"
    assert main(f"train smallkaboo --out run {tiny}".split()) == 0
    assert main(f"exploit smallkaboo --bot run/weights.safetensors {tiny}".split()) == 0
    assert main(f"exploit smallkaboo --bot heuristic --exact {tiny}".split()) != 0
    assert "takes no --steps" in capsys.readouterr().err


def test_a_folder_with_another_run_is_left_alone(tmp_path):
    train(Training(RULES, tmp_path, 256, **TINY))
    before = (tmp_path / "weights.safetensors").read_bytes()
    with pytest.raises(ValueError, match="holds another run, with seed=0"):
        train(Training(RULES, tmp_path, 256, seed=1, **TINY))
    (tmp_path / "checkpoint.safetensors").unlink()
    with pytest.raises(ValueError, match="but no checkpoint"):
        train(Training(RULES, tmp_path, 256, **TINY))
    assert (tmp_path / "weights.safetensors").read_bytes() == before


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--steps 0", "steps"),
        ("--opponents self nobody", "nobody"),
        ("--tables 2 9", "tables"),
        ("--tables 2,pairs", "the table '2,pairs'"),
        ("--tables 2,jokers=3", "jokers"),
        ("--tables 2,gamma=1.5", "gamma must be from 0 to 1"),
        ("--tables 2,num_players=3", "size comes first"),
        ("--tables two", "each of tables"),
        ("--tables 2,pairs=true --opponents ppo-v0", "was trained with pairs=False"),
        ("--branches 0", "branches"),
        ("--branches 2 --shaping", "shaping cannot go with branches"),
        ("--vf-coef -1", "(--vf-coef) must be from 0 to 100"),
        ("--device abacus", "abacus"),
        ("--device meta", "'meta' cannot be used"),
        ("--ent-coef nan", "entropy"),
        ("--num-envs 1 --n-steps 1", "times rollout (--n-steps)"),
        ("--batch-size 1", "--batch-size"),
        ("--threads 1000000", "threads"),
        ("--features 9", "features"),
        ("--teacher nobody", "nobody"),
        ("--start-from heuristic", "no network 'heuristic': give ppo-v0"),
        ("--start-from kungfood-v0/ppo", "is for kungfood-v0"),
        ("--rule jokers=1 jokers=2", "two values"),
        ("--start-from gone.safetensors", "gone.safetensors"),
        ("--rule jokers=3", "jokers"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(tmp_path, capsys, flags, named):
    assert main(["train", "kaboo", "--out", str(tmp_path / "run"), *flags.split()]) != 0
    (line,) = capsys.readouterr().err.splitlines()
    assert named in line
    assert not (tmp_path / "run").exists()


def test_exploit_finds_the_hole_in_a_weak_bot_from_scratch(tmp_path):
    training = Training(RULES, tmp_path, 40_000, **QUICK)
    found = exploit(Exploit("random", training, test_games=400, from_scratch=True))
    assert found.lower_bound > 0.3
    stored = json.loads((tmp_path / "exploit.json").read_text())
    assert (stored["bot"], stored["games"], stored["win_rate"]) == ("random-v0", 400, found.mean)
    assert "--start-from" not in stored["training"]


def test_exploit_never_reports_less_than_the_strongest_shipped_network(tmp_path):
    ruinous = Training(RULES, tmp_path, 2048, learning_rate=0.5, **TINY)
    found = exploit(Exploit("heuristic", ruinous, test_games=2000))
    first = weights.read(min((tmp_path / "snapshots").iterdir()), RULES)
    assert (
        first.layers.tobytes() == weights.read(weights_path("ppo", RULES), RULES).layers.tobytes()
    )
    assert found.network == "ppo-v1"
    assert found.lower_bound > 0.05


def test_exploit_compares_with_an_even_share_of_the_games_that_are_won(tmp_path):
    rules = kungfood_v1.Rules(num_players=2, max_turns=10)
    found = exploit(Exploit("heuristic", Training(rules, tmp_path, 256, **TINY), test_games=2000))
    assert found.even_share < found.mean < 0.5
    assert 0 < found.lower_bound < found.mean - found.even_share
    assert "heuristic is exploitable" in found.summary("heuristic", 2)[-1]


def test_a_response_to_a_changed_bot_gets_a_folder_of_its_own(tmp_path):
    def against(power):
        def leaning(observations, masks):
            return masks * np.arange(1, masks.shape[1] + 1) ** power

        bot = agents.Policy(leaning, "float", "sensible", name="mine")
        return Exploit(bot, Training(RULES.replace(max_turns=6), tmp_path / "run", 256, **TINY), 4)

    exploit(against(1.0))
    assert own_folder(against(1.0)).out == tmp_path / "run"
    moved = own_folder(against(2.0))
    assert moved.out.parent == tmp_path
    assert not moved.out.exists()
    exploit(Exploit(against(2.0).bot, moved, 4))
    assert own_folder(against(2.0)).out == moved.out
