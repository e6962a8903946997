"""Users' policies."""

import numpy as np

import agents

_LAYER = np.random.default_rng(0).normal(size=(4096, 256)).astype(np.float32) / 50


def linear(observations, masks):
    scores = np.exp(np.tanh(observations @ _LAYER[: observations.shape[1], : masks.shape[1]]))
    return scores * masks / (scores * masks).sum(axis=1, keepdims=True)


policy = agents.Policy(linear, observation="float", actions="sensible")
