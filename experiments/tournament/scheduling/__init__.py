"""Who plays whom, on which deal."""
