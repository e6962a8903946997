"""The search: rollouts over sampled worlds, cut short by a value network."""
