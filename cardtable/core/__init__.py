"""What a game is, and the compiled loops that play any game. It knows no environment."""
