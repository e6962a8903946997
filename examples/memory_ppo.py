"""Kaboo from memory: PPO with action masks and a GRU, against `heuristic`. Needs torch.

python memory_ppo.py                            # the GRU, on memory="none"
python memory_ppo.py --no-gru                   # the floor
python memory_ppo.py --no-gru --memory faces    # the ceiling
"""

import argparse

import gymnasium
import numpy as np
import torch
from torch import nn

import agents
from experiments.tournament import Settings, print_results, tournament

WIDTH, TRUNK = 48, 128
CELLS = ("slots", "held", "came_from")  # the other sections go straight to the trunk


def parse_args(words=None):
    parser = argparse.ArgumentParser(formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("--memory", default="none", choices=["none", "faces"], help="what the observation shows")
    add("--gru", default=True, action=argparse.BooleanOptionalAction, help="whether it remembers")
    add("--total-timesteps", type=int, default=1_000_000, help="questions that it answers")
    add("--imitation", type=float, default=0.4, help="the share of them spent imitating; may be 0")
    add("--num-envs", type=int, default=256, help="games played side by side")
    add("--num-steps", type=int, default=16, help="of each game in a rollout")
    add("--num-minibatches", type=int, default=8, help="gradient steps on a rollout")
    add("--learning-rate", type=float, default=4e-3, help="of imitation; PPO starts at a quarter")
    add("--ent-coef", type=float, default=0.003, help="the weight of the entropy bonus")
    add("--gae-lambda", type=float, default=0.85, help="of the advantage estimate")
    add("--clip-coef", type=float, default=0.2, help="of the probability ratio")
    add("--deals", type=int, default=2000, help="of the tournament")
    add("--seed", type=int, default=0, help="of the games and the network")
    return parser.parse_args(words)


class Agent(nn.Module):
    """One GRU cell, shared by all the cards. It has to learn what to keep of a card, and how.

    A card's hidden state goes with it from slot to slot. `came_from` is all 0 after a deal, so
    each game starts from zeros.
    """

    def __init__(self, layout, actions, gru):
        super().__init__()
        self.layout = layout
        self.seats, self.slots, features = layout["slots"].shape
        self.cells = self.seats * self.slots + 1  # and the held card
        rest = [np.r_[part.slice] for name, part in layout.items() if name not in CELLS]
        self.rest = torch.from_numpy(np.concatenate([np.r_[layout["held"].slice], *rest]))
        self.slot, self.held = nn.Linear(features, WIDTH), nn.Linear(*layout["held"].shape, WIDTH)
        self.gru = nn.GRUCell(WIDTH, WIDTH) if gru else None
        self.forgetful = None if gru else nn.Linear(WIDTH, WIDTH)
        self.gates = nn.Linear(len(self.rest), self.seats * WIDTH)
        self.trunk = nn.Sequential(
            nn.Linear(len(self.rest) + 2 * self.seats * WIDTH, TRUNK),
            nn.ReLU(),
            nn.Linear(TRUNK, TRUNK),
            nn.ReLU(),
        )
        self.verbs = nn.Linear(TRUNK, actions - self.seats * self.slots)
        self.queries = nn.Linear(TRUNK + len(self.rest), self.seats * WIDTH)
        self.critic = nn.Linear(TRUNK, 1)

    def remember(self, observations, state):
        """The next hidden state: games by cells by WIDTH. Empty cells are left out of the sums."""
        slots, held, came_from = (self.layout[name].read(observations) for name in CELLS)
        cards = torch.cat([self.slot(slots).flatten(1, 2), self.held(held)[:, None]], 1)
        filled = torch.cat([slots[..., 0].flatten(1), held[:, :1]], 1).flatten().nonzero()[:, 0]
        inputs = cards.flatten(0, 1).index_select(0, filled)
        if self.gru is None:
            hidden = self.forgetful(inputs.relu()).tanh()
        else:
            before = nn.functional.pad(came_from.flatten(1, 2), (0, 0, 0, 1)) @ state
            hidden = self.gru(inputs, before.flatten(0, 1).index_select(0, filled))
        return (
            state.new_zeros(state.shape).flatten(0, 1).index_copy(0, filled, hidden).view_as(state)
        )

    def forward(self, observations, masks, state):
        """The log-probability of each action, and the value."""
        rest, cards = observations[:, self.rest], state[:, :-1].unflatten(1, (self.seats, -1))
        hands = cards.sum(2).flatten(1) / 2
        # Products let it compare ranks: those of a hand, or of a card, with the held and the top.
        hidden = self.trunk(torch.cat([rest, hands, hands * self.gates(rest)], 1))
        queries = self.queries(torch.cat([hidden, rest], 1)).view(-1, self.seats, 1, WIDTH)
        logits = torch.cat([self.verbs(hidden), (cards * queries).sum(3).flatten(1)], 1)
        return logits.masked_fill(~masks, -50.0).log_softmax(1), self.critic(hidden)[:, 0]

    @torch.no_grad()
    def best_choice(self, observations, masks, state):
        """The function of a `Policy` with a state."""
        observations, state = torch.from_numpy(observations), torch.from_numpy(state)
        state = self.remember(observations, state.view(-1, self.cells, WIDTH))
        log_probs, _ = self(observations, torch.from_numpy(masks), state)
        best = np.where(masks, log_probs, -np.inf).argmax(1)
        return np.eye(masks.shape[1])[best], state.flatten(1)


class Games:
    """The vector environment, with the agent's hidden state in each game."""

    def __init__(self, env, agent, seed):
        self.env, self.agent, self.wins = env, agent, []
        self.observations = torch.from_numpy(env.reset(seed=seed)[0])
        self.state = torch.zeros(env.num_envs, agent.cells, WIDTH)

    @torch.no_grad()
    def collect(self, args, teacher, follow):
        """A rollout, steps by games. A share `follow` of its moves are the teacher's."""
        env, agent, steps, first_state = self.env, self.agent, [], self.state
        for _ in range(args.num_steps):
            observations, masks = self.observations, torch.from_numpy(env.action_masks())
            self.state = agent.remember(observations, self.state)
            log_probs, values = agent(observations, masks, self.state)
            actions = labels = torch.multinomial(log_probs.exp() * masks, 1)[:, 0]
            if teacher is not None:
                labels = torch.from_numpy(teacher.act_batch(env.learners))
                labels = torch.where(masks[range(len(masks)), labels], labels, actions)
                actions = torch.where(torch.rand(len(actions)) < follow, labels, actions)
            seen, rewards, done, _, info = env.step(actions.numpy())
            self.observations = torch.from_numpy(seen)
            self.wins.extend(info["final_info"]["win_share"][done] if done.any() else ())
            chosen = log_probs.gather(1, labels[:, None])[:, 0]
            outcome = map(torch.from_numpy, (rewards, done))
            steps.append((observations, masks, labels, chosen, values, *outcome))

        *rollout, values, rewards, done = map(torch.stack, zip(*steps, strict=True))
        _, ahead = agent(self.observations, masks, agent.remember(self.observations, self.state))
        returns = torch.empty_like(values)
        for step in reversed(range(args.num_steps)):
            returns[step] = rewards[step] + ahead * ~done[step]
            ahead = values[step].lerp(returns[step], args.gae_lambda)
        return first_state, (*rollout, returns - values, returns)


def update(agent, optimizer, first_state, rollout, args, imitating):
    for games in torch.randperm(args.num_envs).chunk(args.num_minibatches):
        states = [first_state[games]]
        for observations in rollout[0][:, games]:  # again, for the gradient through time
            states.append(agent.remember(observations, states[-1]))
        observations, masks, actions, old_log_probs, advantages, returns = (
            part[:, games].flatten(0, 1) for part in rollout
        )
        log_probs, values = agent(observations, masks, torch.cat(states[1:]))
        gain = log_probs.gather(1, actions[:, None])[:, 0]
        if not imitating:
            ratio = (gain - old_log_probs).exp()
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
            clipped = ratio.clamp(1 - args.clip_coef, 1 + args.clip_coef)
            entropy = -(log_probs.exp() * log_probs).sum(1)
            gain = torch.minimum(ratio * advantages, clipped * advantages) + args.ent_coef * entropy
        optimizer.zero_grad()
        (0.5 * (values - returns) ** 2 - gain).mean().backward()
        nn.utils.clip_grad_norm_(agent.parameters(), 0.5)
        optimizer.step()


def main():
    args = parse_args()
    torch.manual_seed(args.seed)
    torch.set_num_threads(1)
    task = {"num_players": 2, "call": "claim", "opponents": "heuristic-v0", "memory": args.memory}
    env = gymnasium.make_vec("cardtable/Kaboo-v0", args.num_envs, autoreset_mode="SameStep", **task)
    agent = Agent(env.layout, len(env.action_names), args.gru)
    if not args.imitation:
        agent.verbs.bias.data[env.action_names.index("pass")] = 5.0  # the other way to few taps
    optimizer = torch.optim.Adam(agent.parameters(), eps=1e-5, fused=True)
    games, teacher = Games(env, agent, args.seed), agents.load("heuristic-v0", env.rules)

    size = args.num_envs * args.num_steps
    iterations = max(1, args.total_timesteps // size)
    for iteration in range(iterations):
        # Random taps would swamp early learning, so it starts from a teacher who hands over.
        done = iteration / iterations
        imitating = done < args.imitation
        left = (
            1 - 0.75 * done / args.imitation if imitating else (1 - done) / (1 - args.imitation) / 4
        )
        optimizer.param_groups[0]["lr"] = args.learning_rate * left
        follow = 1 - done / args.imitation if imitating else 0
        rollout = games.collect(args, teacher if imitating else None, follow)
        update(agent, optimizer, *rollout, args, imitating)
        if (iteration + 1) * 10 // iterations > iteration * 10 // iterations:
            note = ", with the teacher's help" * imitating
            print(f"{(iteration + 1) * size:>10,} steps: wins {np.mean(games.wins or 0):.1%}{note}")
            games.wins.clear()

    policy = agents.Policy(
        agent.best_choice,
        observation="float",
        actions="sensible",
        name="memory",
        memory=args.memory,
        state_size=agent.cells * WIDTH,
    )
    settings = Settings(env.rules, [policy, "heuristic-v0"], args.deals, workers=1)
    print_results(tournament(settings), brief=True)


if __name__ == "__main__":
    main()
