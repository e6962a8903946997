"""Ways to go on from a saved thing. Each gives JSON values that tell whether play is the same."""

import csv
import hashlib
import pickle
from pathlib import Path

import numpy as np

import agents
import kabooenv
from cardtable import records
from experiments.tournament import game_record
from kungfoodenv import kungfood_v0

_SMALL = "--num-envs 32 --n-steps 8 --batch-size 128 --curve-games 16 --checkpoints 2"
TRAININGS = {  # by their folders
    "run": f"train kungfood --out run {_SMALL} --steps",
    "run-kaboo": "train kaboo --players 2 --out run-kaboo --opponents eager:Bot heuristic"
    f" {_SMALL} --steps",
}
EXPLOIT = f"exploit kungfood --players 2 --bot eager:Bot --test-games 40 {_SMALL} --steps 256"
HALF_WAY, ALL_STEPS = 512, 1024
TOURNAMENTS = {
    "kaboo": "tournament kaboo --players 2 --bots ppo heuristic search@8 random --deals 6"
    " --workers 1 --out runs/first",
    # With no --out, the command must find the folder that the release named after the run.
    "kungfood": "tournament kungfood --players 2 --bots ppo heuristic eager:Bot --deals 6"
    " --workers 1",
    "luck": "tournament kaboo --players 2 --bots ppo heuristic --deals 6 --adjust-luck --workers 1",
    "no-winner": "tournament kungfood-v1 --players 2 --rule max_turns=14 --deals 6 --workers 1"
    " --bots ppo heuristic eager:Bot",
    "onnx": "tournament kaboo --players 2 --bots ../mine.onnx heuristic ppo --deals 6 --workers 1",
}
DECISION_LOG = "EAGER_BOT_LOG"  # names a file, to which `eager:Bot` adds a byte for each decision


class Checksum:
    """Of values, whatever their dtype."""

    def __init__(self):
        self._hash = hashlib.sha256()

    def add(self, *values):
        for value in values:
            if isinstance(value, dict):
                self.add(value["observation"], value["observation_mask"], value["action_mask"])
            else:
                self._hash.update((np.asarray(value, "<f8").round(5) + 0.0).tobytes())

    def __str__(self):
        return self._hash.hexdigest()[:16]


def pick(mask, step):
    legal = np.flatnonzero(mask)
    return int(legal[(step * 7 + 3) % len(legal)])


def outcome_of(env):
    outcome = env.outcome
    return outcome and [list(outcome.winners), list(outcome.scores), outcome.ended_by]


def play_env(env, choose=None, steps=400):
    total = Checksum()
    for step in range(steps):
        if env.outcome is not None:
            break
        agent, (observation, reward, *_) = env.agent_selection, env.last()
        action = choose(agent) if choose else pick(observation["action_mask"], step)
        total.add(observation, reward, action)
        env.step(action)
    total.add([env.rewards[agent] for agent in env.possible_agents])
    return [str(total), outcome_of(env)]


def play_env_and_next_deal(env):
    played = play_env(env), list(env.record().actions)
    env.reset()
    return [*played, env.game_seed, play_env(env, steps=10)]


def play_env_by_its_spaces(env):
    def sample(agent):
        return env.action_space(agent).sample(env.observe(agent)["action_mask"])

    return [env.render_mode, bool(env.render()), play_env(env, sample)]


def play_batch(batch, steps=400):
    total, finished = Checksum(), 0
    for _ in range(steps):
        batch.step(batch.random_actions())
        done = batch.done
        total.add(batch.observation, batch.action_mask, batch.player, batch.rewards, done)
        total.add(batch.winners[done], batch.scores[done], batch.ended_by[done])
        finished += int(done.sum())
    return [str(total), finished, batch.seeds.tolist()]


def play_seat(seat):
    total = Checksum()
    total.add(seat.observation)
    known = [str(total), seat.index, seat.legal_actions, seat.view.question]
    return [*known, play_env(seat.sample_world(1)), play_batch(seat.sample_worlds(4, 2), 20)]


def add_observation(total, observation):
    parts = observation if isinstance(observation, dict) else {"": observation}
    total.add(*(parts[name] for name in sorted(parts)))


def play_gym(env):
    total, finished = Checksum(), 0
    for step in range(200):
        observation, reward, terminated, *_ = env.step(pick(env.action_masks(), step))
        add_observation(total, observation)
        total.add(reward, terminated)
        if terminated:
            finished += 1
            env.reset()
    return [str(total), finished]


def play_vector(env):
    total, finished = Checksum(), 0
    for step in range(100):
        actions = np.array([pick(mask, step) for mask in env.action_masks()])
        observations, rewards, terminated, *_ = env.step(actions)
        add_observation(total, observations)
        total.add(rewards, terminated)
        finished += int(terminated.sum())
    return [str(total), finished]


def play_parallel(env):
    total, masks = Checksum(), env.aec_env.observe(env.aec_env.agent_selection)["action_mask"]
    actions = dict.fromkeys(env.agents, pick(masks, 0))
    for step in range(100):
        observations, rewards, *_ = env.step(actions)
        total.add(*observations.values(), list(rewards.values()))
        if not env.agents:
            break
        actions = {agent: pick(observations[agent]["action_mask"], step) for agent in env.agents}
    return [str(total), outcome_of(env)]


def play_bot(env, bot):
    env.reset(seed=5)
    return play_env(env, lambda agent: bot.act(env.seat(agent)), steps=80)


def play_bots(env_and_bots):
    env, bots = env_and_bots
    return {bot.name: play_bot(env, bot) for bot in bots}


PICKLES = {
    "env": play_env_and_next_deal,
    "spaces": play_env_by_its_spaces,
    "batch": play_batch,
    "seat": play_seat,
    "gym": play_gym,
    "vector": play_vector,
    "sb3": play_vector,
    "parallel": play_parallel,
    "bots": play_bots,
}


def play_pickle(path):
    """The file's name starts with its kind."""
    return PICKLES[path.stem.partition("-")[0]](pickle.loads(path.read_bytes()))


def about_record(record):
    return [record.seed, record.players, record.actions, outcome_of(record.replay())]


def play_record(path):
    record = records.load(path)
    return [about_record(record), play_env(record.replay())]


def play_deck(path):
    env = kungfood_v0.env(num_players=3, deck_file=str(path))
    env.reset(seed=3)
    return [env.action_names, play_env(env)]


def play_weights(path):
    """Only the oldest training run is of Kung Food."""
    env = (kungfood_v0 if path.parent.name == "run" else kabooenv).env(num_players=2)
    return play_bot(env, agents.load(str(path), env.rules))


def play_model(model, **settings):
    """A MaskablePPO for two-player Kaboo, by its own `predict`."""
    env = kabooenv.env(num_players=2, max_turns=12, **settings)
    env.reset(seed=5)

    def predict(agent):
        seen = env.observe(agent)
        masks = seen["action_mask"].astype(bool)
        return int(model.predict(seen["observation"], action_masks=masks, deterministic=True)[0])

    play_env(env, predict)
    return list(env.record().actions)


def tournament_folder():
    """The only one below the working directory."""
    (folder,) = Path("runs").iterdir()
    return folder


def game_records(folder, games):
    return [about_record(game_record(folder, game)) for game in games]


def columns(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    return {name: [row[name] for row in rows] for name in rows[0]}
