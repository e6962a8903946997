"""Training a network by MaskablePPO. Only `settings` can be imported without torch."""
