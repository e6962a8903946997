"""What the bots know about Kung Food."""
