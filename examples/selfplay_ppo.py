"""PPO by self-play: one network plays every seat of either game, and is then rated. Needs torch.

python selfplay_ppo.py --game kaboo --num-players 2
"""

import argparse
import time

import numpy as np
import torch
from torch import nn

import agents
import cardtable
from experiments.tournament import Settings, print_results, tournament
from kabooenv import kaboo_v0
from kungfoodenv import kungfood_v0, kungfood_v1

GAMES = {"kaboo": kaboo_v0, "kungfood": kungfood_v0, "kungfood-v1": kungfood_v1}
SHOWN = {"observation": "float", "actions": "sensible"}


def parse_args():
    parser = argparse.ArgumentParser(formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("--game", default="kaboo", choices=GAMES, help="and its version")
    add("--num-players", type=int, default=2, help="seats at the table")
    add("--total-timesteps", type=int, default=17_000_000, help="decisions, of all seats")
    add("--num-envs", type=int, default=512, help="games played side by side")
    add("--num-steps", type=int, default=32, help="of each game in a rollout")
    add("--minibatch-size", type=int, default=1024, help="decisions in a gradient step")
    add("--update-epochs", type=int, default=1, help="passes over a rollout")
    add("--learning-rate", type=float, default=2e-3, help="at the start; it falls to 0")
    add("--ent-coef", type=float, default=0.03, help="at the start; it falls to 0")
    add("--gae-lambda", type=float, default=0.8, help="along one seat's own decisions")
    add("--clip-coef", type=float, default=0.2, help="of the probability ratio")
    add("--hidden", type=int, default=128, help="the width of the network")
    add("--rivals", nargs="+", default=["heuristic"], help="whom it is rated against")
    add("--deals", type=int, default=2000, help="of the tournament")
    add("--save", help="a file for the network's state_dict")
    add("--seed", type=int, default=0, help="of the games and the network")
    return parser.parse_args()


class Agent(nn.Module):
    def __init__(self, inputs, actions, hidden):
        super().__init__()
        self.trunk = nn.Sequential(
            nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU()
        )
        self.actor, self.critic = nn.Linear(hidden, actions), nn.Linear(hidden, 1)
        for layer, gain in zip(
            (self.trunk[0], self.trunk[2], self.actor, self.critic),
            (1.4, 1.4, 0.01, 1),
            strict=True,
        ):
            nn.init.orthogonal_(layer.weight, gain)
            nn.init.zeros_(layer.bias)

    def value(self, observations):
        return self.critic(self.trunk(observations))[:, 0]

    def forward(self, observations, masks):
        """The log-probability of each action, and the value."""
        hidden = self.trunk(observations)
        logits = self.actor(hidden).masked_fill(~masks, -50.0)
        return logits.log_softmax(1), self.critic(hidden)[:, 0]

    @torch.no_grad()
    def best_choice(self, observations, masks):
        """The function of a `Policy`. To draw instead, return `log_probs.exp() * masks`."""
        log_probs, _ = self(torch.from_numpy(observations), torch.from_numpy(masks))
        return np.eye(masks.shape[1])[np.where(masks, log_probs, -np.inf).argmax(1)]


@torch.no_grad()
def collect(agent, batch, args):
    """A rollout, with a row for each decision."""
    steps, games, seats = args.num_steps, args.num_envs, args.num_players
    observations = torch.empty(steps, *batch.observation.shape)
    masks = torch.empty(steps, *batch.action_mask.shape, dtype=torch.bool)
    actions = torch.empty(steps, games, 1, dtype=torch.long)
    log_probs, values = torch.empty(steps, games, 1), torch.empty(steps, games)
    player, done = np.empty((steps, games), int), np.empty((steps, games), bool)
    rewards = np.empty((steps, games, seats), np.float32)

    for step in range(steps):
        observations[step] = torch.from_numpy(batch.observation)
        masks[step], player[step] = torch.from_numpy(batch.action_mask), batch.player
        every_log_prob, values[step] = agent(observations[step], masks[step])
        actions[step] = torch.multinomial(every_log_prob.exp() * masks[step], 1)
        log_probs[step] = every_log_prob.gather(1, actions[step])
        batch.step(actions[step, :, 0].numpy())
        rewards[step], done[step] = batch.rewards, batch.done

    # The rollout stops in the middle of games, so every seat's prospects are estimated.
    last = [agent.value(torch.from_numpy(batch.observe(seat))) for seat in range(seats)]
    advantages = cardtable.advantages(
        player, rewards, done, values, torch.stack(last, 1), lam=args.gae_lambda
    )
    advantages = torch.from_numpy(advantages)
    rollout = observations, masks, actions, log_probs, advantages, advantages + values
    return [part.flatten(0, 1) for part in rollout]


def update(agent, optimizer, rollout, args, ent_coef):
    for _ in range(args.update_epochs):
        for rows in torch.randperm(len(rollout[0])).split(args.minibatch_size):
            observations, masks, actions, old_log_probs, advantages, returns = (
                part[rows] for part in rollout
            )
            log_probs, values = agent(observations, masks)
            ratio = (log_probs.gather(1, actions) - old_log_probs).exp()[:, 0]
            advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)
            clipped = ratio.clamp(1 - args.clip_coef, 1 + args.clip_coef)
            gain = torch.minimum(ratio * advantages, clipped * advantages)
            entropy = -(log_probs.exp() * log_probs).sum(1)
            loss = (0.5 * (values - returns) ** 2 - gain - ent_coef * entropy).mean()
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(agent.parameters(), 0.5)
            optimizer.step()


def main():
    args = parse_args()
    torch.manual_seed(args.seed)
    torch.set_num_threads(1)
    batch = GAMES[args.game].batch(
        args.num_envs, args.seed, num_players=args.num_players, skip_forced=True, **SHOWN
    )
    agent = Agent(batch.layout.size, len(batch.action_names), args.hidden)
    optimizer = torch.optim.Adam(agent.parameters(), args.learning_rate, eps=1e-5, fused=True)

    size, began = args.num_envs * args.num_steps, time.process_time()
    iterations = max(1, args.total_timesteps // size)
    for iteration in range(iterations):
        left = 1 - iteration / iterations
        optimizer.param_groups[0]["lr"] = args.learning_rate * left
        update(agent, optimizer, collect(agent, batch, args), args, args.ent_coef * left)
        if (iteration + 1) % max(1, iterations // 10) == 0:
            seconds = time.process_time() - began
            print(f"{(iteration + 1) * size:>11,} decisions in {seconds:.0f} s", flush=True)
    if args.save:
        torch.save(agent.state_dict(), args.save)

    bots = [agents.Policy(agent.best_choice, name="selfplay", **SHOWN), *args.rivals]
    print_results(tournament(Settings(batch.rules, bots, args.deals, workers=1)), brief=True)


if __name__ == "__main__":
    main()
