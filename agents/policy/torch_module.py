"""A torch module, or a method of one, as the function of a `Policy`."""

import functools
import sys
from collections.abc import Callable
from typing import Any

from cardtable.compiler import Array


def for_play(function: Callable[..., Any]) -> Callable[..., Any]:
    """Any function that is not torch's stays as it is."""
    module = getattr(function, "__self__", function)
    is_torch = isinstance(module, getattr(sys.modules.get("torch.nn"), "Module", ()))
    return TorchModule(module, function) if is_torch else function


class TorchModule:
    """Calls it in evaluation mode, and leaves it in the mode that it had: it may be learning."""

    def __init__(self, module: Any, function: Callable[..., Any]) -> None:
        self.module, self._function, self.__name__ = module, function, type(module).__name__
        if function is not module:
            functools.update_wrapper(self, function, updated=())

    def __call__(self, *arrays: Array) -> Any:
        import torch

        inputs: Any = arrays
        if self._function in (self.module, self.module.forward):
            device = next((weight.device for weight in self.module.parameters()), None)
            inputs = [torch.as_tensor(array, device=device) for array in arrays]
        modes = {part: part.training for part in self.module.modules()}
        self.module.eval()
        try:
            with torch.no_grad():
                return self._function(*inputs)
        finally:
            for part, mode in modes.items():
                part.training = mode
