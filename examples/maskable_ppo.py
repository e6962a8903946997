"""Stock MaskablePPO against `heuristic`, and then its rating. Needs the extra `train`.

python maskable_ppo.py --game kungfood
"""

import argparse

import torch
from sb3_contrib import MaskablePPO

import agents
from experiments.tournament import Settings, print_results, tournament

parser = argparse.ArgumentParser()
parser.add_argument("steps", type=int, nargs="?", default=1_000_000)
parser.add_argument("--game", default="kaboo")
parser.add_argument("--opponent", default="heuristic")
parser.add_argument("--deals", type=int, default=2000)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
torch.set_num_threads(1)  # more are slower on a network this small

env = agents.sb3_env(args.game, 256, opponents=args.opponent, num_players=2)
model = MaskablePPO(
    "MlpPolicy",
    env,
    learning_rate=lambda left: 2e-3 * left,
    n_steps=32,
    batch_size=1024,
    n_epochs=3,
    gamma=1.0,
    gae_lambda=0.85,
    ent_coef=0.01,
    seed=args.seed,
)
model.learn(args.steps)

policy = agents.Policy.from_sb3(model)
bots = [policy, args.opponent]
print_results(tournament(Settings(env.rules, bots, args.deals, workers=1)), brief=True)
