"""Playing the games of a plan, here or on workers."""
