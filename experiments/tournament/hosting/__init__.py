"""Entering bots, telling one from another, and keeping users' bots in processes of their own."""
