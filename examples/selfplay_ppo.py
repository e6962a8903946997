"""PPO by self-play: one network plays every seat of any game, and is then rated. Needs torch.

python selfplay_ppo.py --game kaboo --num-players 2
"""

import argparse
import time

import numpy as np
import torch
from torch import nn

import agents
import cardtable
from agents.match import win_rate
from experiments.tournament import Settings, print_results, tournament
from kabooenv import kaboo_v0, smallkaboo_v0
from kungfoodenv import kungfood_v0, kungfood_v1

GAMES = {"kaboo": kaboo_v0, "kungfood": kungfood_v1, "smallkaboo": smallkaboo_v0}
GAMES |= {game.GAME.id: game for game in (*GAMES.values(), kungfood_v0)}
SETTINGS = {"observation": "float", "actions": "sensible"}
# Its games are longer, and with Kaboo's defaults it learns to wait for the turn limit.
KUNG_FOOD = {"num_envs": 512, "num_steps": 32, "minibatch_size": 1024, "learning_rate": 3e-3}
KUNG_FOOD |= {"gae_lambda": 0.8, "ent_coef": 0.03, "vf_coef": 0.5}


def parse_args(words=None):
    parser = argparse.ArgumentParser(formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("--game", default="kaboo", choices=GAMES, help="a name, or an id")
    add("--num-players", type=int, default=2, help="seats at the table")
    add("--max-turns", type=int, help="the turn limit, if not the game's own")
    add("--total-timesteps", type=int, default=5_500_000, help="decisions, of all seats")
    add("--num-envs", type=int, default=1024, help="games played side by side")
    add("--num-steps", type=int, default=16, help="of each game in a rollout")
    add("--minibatch-size", type=int, default=2048, help="decisions in a gradient step")
    add("--update-epochs", type=int, default=1, help="passes over a rollout")
    add("--learning-rate", type=float, default=6e-3, help="it falls to 0 over the last 60%%")
    add("--ent-coef", type=float, default=0.06, help="the entropy bonus at the start")
    add("--final-ent-coef", type=float, default=0.0, help="at the end")
    add("--gae-lambda", type=float, default=0.6, help="along one seat's own decisions")
    add("--vf-coef", type=float, default=2.0, help="the weight of the critic's loss")
    add("--clip-coef", type=float, default=0.2, help="of the probability ratio")
    add("--hidden", type=int, default=128, help="the width of the network")
    add("--rivals", nargs="+", default=["heuristic"], help="whom it is rated against")
    add("--deals", type=int, default=2000, help="of each match, and of the tournament")
    add("--save", help="a file for the network's state_dict")
    add("--checkpoints", type=int, default=10, help="times that it is measured")
    add("--seed", type=int, default=0, help="of the games and the network")
    if parser.parse_args(words).game.startswith("kungfood"):
        parser.set_defaults(**KUNG_FOOD)
    return parser.parse_args(words)


def options(args):
    given = {"num_players": args.num_players, "max_turns": args.max_turns}
    return {name: value for name, value in given.items() if value is not None}


class Agent(nn.Module):
    """An MLP, whose outputs are the value and then the logit of each action."""

    def __init__(self, inputs, actions, hidden):
        super().__init__()
        layers = nn.Linear(inputs, hidden), nn.Linear(hidden, hidden)
        self.trunk = nn.Sequential(layers[0], nn.ReLU(True), layers[1], nn.ReLU(True))
        self.head = nn.Linear(hidden, 1 + actions)
        for layer, gain in zip((*layers, self.head), (1.4, 1.4, 0.01), strict=True):
            nn.init.orthogonal_(layer.weight, gain)
            nn.init.zeros_(layer.bias)

    def value(self, observations):
        return self.head(self.trunk(observations))[:, 0]

    def forward(self, observations, masks):
        """The log-probability of each action, and the value."""
        outputs = self.head(self.trunk(observations))
        return outputs[:, 1:].masked_fill(~masks, -50.0).log_softmax(1), outputs[:, 0]

    @torch.no_grad()
    def probabilities(self, observations, masks):
        """The function of a `Policy` that draws its actions, as in training."""
        log_probs, _ = self(torch.from_numpy(observations), torch.from_numpy(masks))
        return log_probs.exp().numpy() * masks

    def best_choice(self, observations, masks):
        """The function of one that takes the likeliest."""
        return np.eye(masks.shape[1])[self.probabilities(observations, masks).argmax(1)]


class Muon:
    """Momentum, orthogonalised, for the hidden matrices; Adam for the rest.

    Most inputs are rare, and this learns from them several times sooner than Adam alone.
    `torch.optim.Muon` multiplies in bfloat16, which is slow on most processors.
    """

    def __init__(self, agent):
        self.momenta = {p: torch.zeros_like(p) for p in agent.trunk.parameters() if p.ndim == 2}
        rest = [p for p in agent.parameters() if p not in self.momenta]
        self.adam = torch.optim.Adam(rest, eps=1e-5, fused=True)

    @torch.no_grad()
    def step(self, learning_rate):
        for matrix, momentum in self.momenta.items():
            direction = matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.1), 0.9)
            direction /= direction.norm() + 1e-12
            for _ in range(5):  # Newton-Schulz, which brings every singular value near to 1
                gram = direction @ direction.T
                direction = 3.4445 * direction + (2.0315 * gram @ gram - 4.775 * gram) @ direction
            matrix *= 1 - 0.03 * learning_rate
            matrix -= 0.2 * learning_rate * max(matrix.shape) ** 0.5 * direction
        self.adam.param_groups[0]["lr"] = learning_rate
        self.adam.step()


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
        running = (every_log_prob.exp() * masks[step]).cumsum(1)  # torch.multinomial is slower
        actions[step] = torch.searchsorted(running, (1 - torch.rand(games, 1)) * running[:, -1:])
        log_probs[step] = every_log_prob.gather(1, actions[step])
        batch.step(actions[step, :, 0].numpy())
        rewards[step], done[step] = batch.rewards, batch.done

    # The rollout stops in the middle of games, so every seat's prospects are estimated.
    last = [agent.value(torch.from_numpy(batch.observe(seat))) for seat in range(seats)]
    advantages = cardtable.advantages(
        player, rewards, done, values, torch.stack(last, 1), lam=args.gae_lambda
    )
    advantages = torch.from_numpy(advantages)
    normalised = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    rollout = observations, masks, actions, log_probs, normalised, advantages + values
    return [part.flatten(0, 1) for part in rollout]


def update(agent, optimizer, rollout, args, learning_rate, ent_coef):
    for _ in range(args.update_epochs):
        for rows in torch.randperm(len(rollout[0])).split(args.minibatch_size):
            observations, masks, actions, old_log_probs, advantages, returns = (
                part.index_select(0, rows) for part in rollout
            )
            log_probs, values = agent(observations, masks)
            ratio = (log_probs.gather(1, actions) - old_log_probs).exp()[:, 0]
            clipped = ratio.clamp(1 - args.clip_coef, 1 + args.clip_coef)
            gain = torch.minimum(ratio * advantages, clipped * advantages)
            entropy = -(log_probs.exp() * log_probs).sum(1)
            loss = (args.vf_coef * (values - returns) ** 2 - gain - ent_coef * entropy).mean()
            agent.zero_grad()
            loss.backward()
            optimizer.step(learning_rate)


def train(args):
    """Yields the decisions made so far and the agent, at each checkpoint."""
    torch.manual_seed(args.seed)
    torch.set_num_threads(1)
    game = GAMES[args.game]
    batch = game.batch(args.num_envs, args.seed, skip_forced=True, **options(args), **SETTINGS)
    agent = Agent(batch.layout.size, len(batch.action_names), args.hidden)
    optimizer, size = Muon(agent), args.num_envs * args.num_steps
    iterations = max(1, args.total_timesteps // size)
    for iteration in range(iterations):
        left = 1 - iteration / iterations
        ent_coef = args.ent_coef * left + args.final_ent_coef * (1 - left)
        rollout = collect(agent, batch, args)
        update(agent, optimizer, rollout, args, args.learning_rate * min(1, left / 0.6), ent_coef)
        if (iteration + 1) * args.checkpoints % iterations < args.checkpoints:
            yield (iteration + 1) * size, agent


def main():
    args = parse_args()
    rules, seconds, began = GAMES[args.game].Rules(**options(args)), 0.0, time.process_time()
    for decisions, agent in train(args):
        seconds += time.process_time() - began  # of learning, without these matches
        if args.save:
            torch.save(agent.state_dict(), args.save)
        policy = agents.Policy(agent.best_choice, name="selfplay", **SETTINGS)
        rate = win_rate(policy, args.rivals[0], args.deals, args.seed, rules)
        so_far = f"{decisions:>11,} decisions in {seconds:3.0f} s"
        print(f"{so_far}: {rate} against {args.rivals[0]}", flush=True)
        began = time.process_time()

    bots = [policy, *args.rivals]
    print_results(tournament(Settings(rules, bots, args.deals, workers=1)), brief=True)


if __name__ == "__main__":
    main()
