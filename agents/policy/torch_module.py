"""A torch module as the function of a `Policy`."""

from typing import Any

from cardtable.compiler import Array


class TorchModule:
    def __init__(self, module: Any) -> None:
        self.module, self.__name__ = module, type(module).__name__

    def __call__(self, *arrays: Array) -> Any:
        import torch

        device = next((weight.device for weight in self.module.parameters()), None)
        with torch.no_grad():
            return self.module(*(torch.as_tensor(array, device=device) for array in arrays))
