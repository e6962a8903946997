"""The network of `agents.network.layers`, in torch, as a policy for MaskablePPO."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor, nn

from agents.network.features import CHOICES, FIRST_ITEM, FIRST_SEAT, FIXED, SCALE
from agents.network.layers import HELD_SCALE, shapes
from cardtable.compiler import Array
from experiments.training.muon import Muon

BARRED = -1e8  # the logit of a choice that is not allowed


class SetNetwork(nn.ModuleDict):
    """Reads only the seats and items that exist, so a small table costs little."""

    def __init__(self, features: np.dtype[Any]) -> None:
        super().__init__({name: nn.Linear(*shape) for name, shape in shapes(features).items()})
        self.features = features
        for name, layer in self.items():
            assert isinstance(layer, nn.Linear)
            gain = 0.01 if "logit" in name else 0.5 if name == "value" else 1.0
            nn.init.orthogonal_(layer.weight, gain)
            nn.init.zeros_(layer.bias)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of all choices, and the value."""
        seat_counts = self.field(features, "seat_count").long()
        seat_game, seat_index = _ragged(seat_counts)
        item_game, item_index = _ragged(self.field(features, "item_count").long())
        own_seat = seat_counts.cumsum(0) - seat_counts
        item_seat = own_seat[item_game] + self.field(features, "holders")[item_game, item_index]

        items = self["item"](self.field(features, "items")[item_game, item_index] / SCALE).relu_()
        held = items.new_zeros(len(seat_game), items.shape[1]).index_add_(0, item_seat, items)
        about_seats = self.field(features, "seats")[seat_game, seat_index] / SCALE
        seats = self["seat"](torch.cat([about_seats, held * HELD_SCALE], 1)).relu_()

        table = self.field(features, "table") / SCALE
        trunk = self["trunk"](torch.cat([table, *_pool(seats, own_seat, seat_counts)], 1)).relu_()
        core = self["core"](trunk).relu_() + trunk

        seat_heads = self["seat_head"](seats) + self["context"](core).index_select(0, seat_game)
        is_allowed = self.field(features, "allowed")[item_game, FIRST_ITEM + item_index]
        allowed = is_allowed.nonzero()[:, 0]
        item_heads = self["item_head"](items.index_select(0, allowed))
        item_heads = item_heads + seat_heads.index_select(0, item_seat[allowed])
        logits = nn.functional.pad(self["fixed_logits"](core), (0, CHOICES - FIXED))
        logits[seat_game, FIRST_SEAT + seat_index] = self["seat_logit"](seat_heads.relu())[:, 0]
        item_logits = self["item_logit"](item_heads.relu_())[:, 0]
        logits[item_game[allowed], FIRST_ITEM + item_index[allowed]] = item_logits

        privileged = self.field(features, "privileged") / SCALE
        return logits, self["value"](self["critic"](torch.cat([core, privileged], 1)).relu_())

    def export(self, layers: Array) -> None:
        """Writes the weights into a record of `weights_record`."""
        for name, layer in self.items():
            layers[name][0] = matrix_of(layer)

    def adopt(self, layers: Array) -> None:
        for name, layer in self.items():
            matrix = torch.tensor(np.array(layers[name][0]))
            layer.load_state_dict({"weight": matrix[:-1].T, "bias": matrix[-1]})

    def field(self, features: Tensor, name: str) -> Tensor:
        fields: Any = self.features.fields
        kind, offset = fields[name][:2]
        return features[:, offset : offset + kind.itemsize].reshape(len(features), *kind.shape)


def matrix_of(layer: Any) -> Array:
    """A linear layer as `agents.network.layers` keeps one."""
    return torch.cat([layer.weight.T, layer.bias[None]]).detach().cpu().numpy()


def _ragged(counts: Tensor) -> tuple[Tensor, Tensor]:
    """For rows of these lengths laid end to end: the row of each entry, and its place there."""
    rows = torch.repeat_interleave(counts)
    return rows, torch.arange(len(rows), device=rows.device) - (counts.cumsum(0) - counts)[rows]


def _pool(seats: Tensor, own: Tensor, counts: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The own seat of each game, and the mean and the maximum of the others."""
    places = torch.arange(1, int(counts.max()), device=own.device)
    is_there = places < counts[:, None]
    others = seats.index_select(0, (own[:, None] + places * is_there).flatten())
    others = others.view(*is_there.shape, -1) * is_there[..., None]  # none is below 0
    return seats.index_select(0, own), others.sum(1) / (counts[:, None] - 1), others.amax(1)


class SetPolicy(MaskableActorCriticPolicy):
    """Observations are features, which hold their masks, and actions are their choices."""

    on_choosing: Callable[[Tensor], None] | None = None  # is shown the log of each chance

    def __init__(self, *args: Any, features: np.dtype[Any], **kwargs: Any) -> None:
        self._features = features
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Any) -> None:
        self.network = SetNetwork(self._features)
        self.optimizer = Muon(self.parameters(), lr_schedule(1))

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_chances, values = self.judge(obs)
        if self.on_choosing:
            self.on_choosing(log_chances)
        noise = 0 if deterministic else -(-torch.rand_like(log_chances).clamp_(1e-10).log()).log()
        actions = (log_chances + noise).argmax(1)
        return actions, values, of_choices(log_chances, actions)

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_chances, values = self.judge(obs)
        return values, of_choices(log_chances, actions), entropy_of(log_chances)

    def predict_values(self, obs: Any) -> Tensor:
        return self.network(obs)[1]

    def judge(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The log of the chance of every choice, and the value."""
        logits, values = self.network(features)
        allowed = self.network.field(features, "allowed").bool()
        return torch.where(allowed, logits, BARRED).log_softmax(1), values


def of_choices(log_chances: Tensor, choices: Tensor) -> Tensor:
    return log_chances.gather(1, choices[:, None])[:, 0]


def entropy_of(log_chances: Tensor) -> Tensor:
    bounded = log_chances.clamp(min=-30)  # the exponential of a very low number takes a slow path
    return -(bounded.exp() * bounded).sum(1)
