"""Compiles the kernels that the tests need, the most used first, until it is done or stopped.

CI runs this on the core that installing and linting leave idle. It checks nothing.
"""

import agents
from kabooenv import kaboo_v0
from kungfoodenv import kungfood_v1

for names in (["random"], ["heuristic"], ["ppo-v0", "ppo", "search-v0@8"], ["search@8"]):
    for game in kaboo_v0, kungfood_v1:
        env, batch = game.env(num_players=2), game.batch(1, num_players=2)
        env.reset()
        for name in names:
            bot = agents.load(name, env.rules)
            env.step(bot.act(env.seat(env.agent_selection)))
            batch.step(bot.act_batch(batch))
