"""OpenSpiel's own NFSP and ISMCTS, in a tournament. Needs the extra `examples`.

python openspiel_nfsp_ismcts.py --game kungfood
"""

import argparse

try:
    import numpy as np
    import pyspiel
    import torch
    from open_spiel.python import rl_environment
    from open_spiel.python.algorithms.ismcts import ISMCTSBot
    from open_spiel.python.algorithms.mcts import RandomRolloutEvaluator
    from open_spiel.python.pytorch.nfsp import NFSP
except ModuleNotFoundError as missing:
    raise SystemExit(f'{missing}: run pip install ".[examples]" in a clone') from None

import agents
from cardtable.openspiel import sample_state  # the import registers the games
from experiments.tournament import Settings, print_results, tournament

parser = argparse.ArgumentParser()
parser.add_argument("--game", default="kaboo")
parser.add_argument("--max-turns", type=int, default=12, help="rollouts in Python are slow")
parser.add_argument("--episodes", type=int, default=3000)
parser.add_argument("--simulations", type=int, default=20)
parser.add_argument("--deals", type=int, default=30)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
torch.set_num_threads(1)  # more are slower on a network this small

SHOWN = {"observation": "float", "actions": "sensible"}
name = f"cardtable_{args.game.replace('-', '_')}"
game = pyspiel.load_game(name, {"num_players": 2, "max_turns": args.max_turns, **SHOWN})

# NFSP, as in OpenSpiel's examples. It learns from the observation tensor.
env = rl_environment.Environment(game)
env.seed(args.seed)
learners = [
    NFSP(
        player,
        game.observation_tensor_size(),
        game.num_distinct_actions(),
        hidden_layers_sizes=[64],
        reservoir_buffer_capacity=50_000,
        anticipatory_param=0.5,
        rl_learning_rate=1e-3,
        sl_learning_rate=3e-3,
        learn_every=16,
        optimizer_str="adam",
        seed=args.seed + player,
        replay_buffer_capacity=20_000,
        update_target_network_every=200,
        epsilon_start=0.3,
        epsilon_end=0.05,
        epsilon_decay_duration=20_000,
    )
    for player in range(2)
]
for _ in range(args.episodes):
    step = env.reset()
    while not step.last():
        step = env.step([learners[step.current_player()].step(step).action])
    for learner in learners:
        learner.step(step)
average_network = learners[0]._avg_network  # seats count from the observer, so it can play either


@torch.no_grad()
def nfsp(observations, masks):
    logits = average_network(torch.from_numpy(observations))
    return logits.masked_fill(~torch.from_numpy(masks), -torch.inf).softmax(dim=1)


def ismcts(seat):
    rng = np.random.RandomState(np.random.randint(2**31))  # a tournament seeds NumPy for each game
    evaluator = RandomRolloutEvaluator(random_state=rng)
    bot = ISMCTSBot(game, evaluator, uct_c=1.0, max_simulations=args.simulations, random_state=rng)
    bot.set_resampler(lambda state, player: state.resample_from_infostate(player, rng.random))
    return bot.step(sample_state(game, seat, seed=0))


def uniform(observations, masks):
    return masks / masks.sum(axis=1, keepdims=True)


bots = [agents.Policy(nfsp, **SHOWN), ismcts, agents.Policy(uniform, **SHOWN), "heuristic"]
print_results(tournament(Settings(game.rules, bots, args.deals, workers=1)), brief=True)
