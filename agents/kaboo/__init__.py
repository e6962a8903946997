"""What the bots know about Kaboo."""
