"""From games to ratings and their intervals."""
