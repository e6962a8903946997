"""The network behind `ppo`: its input, its layers, and its files. It needs no torch."""
