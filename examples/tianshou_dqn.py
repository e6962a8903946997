"""Tianshou's DQN against its random player, through its PettingZoo adapter."""

import logging

try:
    import torch
    from tianshou.algorithm import DQN, MARLRandomDiscreteMaskedOffPolicyAlgorithm
    from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
    from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
    from tianshou.algorithm.optim import AdamOptimizerFactory
    from tianshou.data import Collector, VectorReplayBuffer
    from tianshou.env import DummyVectorEnv, PettingZooEnv
    from tianshou.trainer import OffPolicyTrainerParams
    from tianshou.utils.net.common import Net
except ModuleNotFoundError as missing:
    raise SystemExit(f'{missing}: run pip install ".[examples]" in a clone') from None

import kungfoodenv


def make_env():
    return PettingZooEnv(kungfoodenv.env(num_players=2, max_turns=30))


logging.getLogger("tianshou").setLevel(logging.ERROR)  # it warns of every reward by seat
torch.manual_seed(0)
env = make_env()
network = Net(
    state_shape=env.observation_space["observation"].shape,
    action_shape=env.action_space.n,
    hidden_sizes=[128, 128],
)
policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.1)
learner = DQN(policy=policy, optim=AdamOptimizerFactory(lr=1e-3), target_update_freq=100)
opponent = MARLRandomDiscreteMaskedOffPolicyAlgorithm(action_space=env.action_space)
both = MultiAgentOffPolicyAlgorithm(algorithms=[learner, opponent], env=env)

training = Collector(
    both, DummyVectorEnv([make_env] * 8), VectorReplayBuffer(20_000, 8), exploration_noise=True
)
result = both.run_training(
    OffPolicyTrainerParams(
        training_collector=training,
        test_collector=Collector(both, DummyVectorEnv([make_env] * 8)),
        max_epochs=1,
        epoch_num_steps=4000,
        collection_step_num_env_steps=80,
        update_step_num_gradient_steps_per_sample=0.05,
        batch_size=128,
        test_step_num_episodes=16,
        multi_agent_return_reduction=lambda returns: returns[:, 0],
        show_progress=False,
        verbose=False,
    )
)
print(f"mean reward of player_0: {result.best_reward:+.2f}")
