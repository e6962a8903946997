"""BenchMARL's MAPPO in self-play on `parallel_env`, and then its rating.

Needs the extra `benchmarl`.

python benchmarl_mappo.py --game kungfood-v1
"""

import argparse
import tempfile

try:
    import pettingzoo
    import torch
    from benchmarl.algorithms import MappoConfig
    from benchmarl.environments.pettingzoo.common import PettingZooClass
    from benchmarl.experiment import Experiment, ExperimentConfig
    from benchmarl.models import MlpConfig
    from tensordict import TensorDict
    from torchrl.envs import ExcludeTransform, PettingZooWrapper
except ModuleNotFoundError as missing:
    raise SystemExit(f'{missing}: run pip install ".[benchmarl]" in a clone') from None

import agents  # registers every installed game with PettingZoo
from experiments.tournament import Settings, print_results, tournament

parser = argparse.ArgumentParser()
parser.add_argument("frames", type=int, nargs="?", default=40_000)
parser.add_argument("--game", default="kaboo-v0")
parser.add_argument("--deals", type=int, default=1000)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
torch.set_num_threads(1)  # more are slower on a network this small

SETTINGS = {"observation": "float", "actions": "sensible"}
GROUP = "player"  # TorchRL groups the agents by their names


def make_env(**options):
    return pettingzoo.make("parallel", f"cardtable/{args.game}", **options)


class CardTask(PettingZooClass):
    """BenchMARL's task for PettingZoo, which by itself knows only PettingZoo's own games."""

    def get_env_fun(self, num_envs, continuous_actions, seed, device):
        def make():
            env = make_env(**self.config)
            return PettingZooWrapper(env, return_state=True, categorical_actions=True, seed=seed)

        return make

    def get_env_transforms(self, env):
        # BenchMARL would feed the network every part of an observation.
        return [ExcludeTransform((GROUP, "observation", "observation_mask"))]

    def supports_discrete_actions(self):
        return True

    def max_steps(self, env):
        return 10_000


task = CardTask(args.game, {"num_players": 2, "reward": "score", "skip_forced": True, **SETTINGS})
algorithm = MappoConfig.get_from_yaml()
algorithm.lmbda = 0.7
model = MlpConfig(num_cells=[64, 64], layer_class=torch.nn.Linear, activation_class=torch.nn.Tanh)
config = ExperimentConfig.get_from_yaml()
config.max_n_frames, config.lr, config.gamma = args.frames, 3e-3, 1.0
config.on_policy_n_envs_per_worker, config.on_policy_collected_frames_per_batch = 16, 2000
config.on_policy_n_minibatch_iters, config.on_policy_minibatch_size = 4, 250
config.loggers, config.create_json, config.evaluation = [], False, False  # the default has wandb

with tempfile.TemporaryDirectory() as config.save_folder:
    experiment = Experiment(task, algorithm, model, args.seed, config)
    experiment.run()
actor = experiment.algorithm.get_policy_for_loss(GROUP)


@torch.no_grad()
def mappo(observations, masks):
    """The actor takes a row for each of a game's agents. They share it, so any row will do."""
    seen = {"observation": {"observation": observations}, "action_mask": masks}
    rows = TensorDict(seen, [len(masks)]).unsqueeze(1).expand(len(masks), 2)
    return actor.get_dist(TensorDict({GROUP: rows}, [len(masks)])).probs[:, 0]


def uniform(observations, masks):
    return masks / masks.sum(axis=1, keepdims=True)


rules = make_env(num_players=2).rules
bots = [agents.Policy(mappo, **SETTINGS), agents.Policy(uniform, **SETTINGS), "heuristic"]
print_results(tournament(Settings(rules, bots, args.deals, workers=1)), brief=True)
