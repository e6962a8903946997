"""A user's bot in a process of its own, where it can hang or crash at no cost to the others."""
