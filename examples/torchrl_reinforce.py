"""Self-play by REINFORCE, through TorchRL's PettingZoo adapter."""

try:
    import torch
    from tensordict.nn import TensorDictModule, TensorDictSequential
    from torchrl.envs import (
        ExplorationType,
        PettingZooWrapper,
        check_env_specs,
        set_exploration_type,
    )
    from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
except ModuleNotFoundError as missing:
    raise SystemExit(f'{missing}: run pip install ".[examples]" in a clone') from None

import kungfoodenv

torch.manual_seed(0)
game = kungfoodenv.env(num_players=2, max_turns=20)
env = PettingZooWrapper(game, use_mask=True, categorical_actions=True, seed=0)
check_env_specs(env)

# Each seat is a group of its own. They share one network, since seats count from the observer.
network = MLP(game.layout.size, len(game.action_names), num_cells=[128])


def actor(agent):
    logits = TensorDictModule(
        lambda observation: network(observation / 10),
        in_keys=[(agent, "observation", "observation")],
        out_keys=[(agent, "logits")],
    )
    return ProbabilisticActor(
        logits,
        in_keys={"logits": (agent, "logits"), "mask": (agent, "action_mask")},
        out_keys=[(agent, "action")],
        distribution_class=MaskedCategorical,
    )


actors = {agent: actor(agent) for agent in game.possible_agents}
policy = TensorDictSequential(*actors.values())
optimiser = torch.optim.Adam(network.parameters(), lr=1e-3)

for episode in range(10):
    with torch.no_grad(), set_exploration_type(ExplorationType.RANDOM):
        steps = env.rollout(2000, policy)
    loss = 0
    for agent, own in actors.items():
        log_chances = own.get_dist(steps).log_prob(steps[agent, "action"])
        asked = steps[agent, "mask"]
        loss -= steps["next", agent, "reward"].sum() * log_chances[asked].mean()
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    print(f"game {episode}: {len(steps)} steps, {game.outcome}")
