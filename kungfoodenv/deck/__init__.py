"""F1: the cards of Kung Food, and reading a user's deck."""
