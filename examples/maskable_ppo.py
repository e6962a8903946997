"""Stock MaskablePPO against `random`. Needs the extra `train`."""

import sys

from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

import agents

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000

games = agents.sb3_env("kungfood", 128, seed=0, opponents="random", num_players=2)
# The observation holds counts, which Stable-Baselines3 does not scale by itself.
env = VecNormalize(VecMonitor(games), norm_reward=False)

model = MaskablePPO("MlpPolicy", env, n_steps=32, batch_size=512, n_epochs=4, gamma=1.0, seed=0)
model.learn(steps)

reward, _ = evaluate_policy(model, env, n_eval_episodes=512)
print(f"mean reward against random: {reward:+.2f}")
