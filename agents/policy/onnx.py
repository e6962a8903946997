"""An ONNX file as the function of a `Policy`."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from cardtable.compiler import Array
from cardtable.core.files import PathLike

MOST_BYTES = 512 * 2**20
_TYPES = {"float": np.float32, "double": np.float64}  # where ONNX's name is not NumPy's


class OnnxNetwork:
    """Holds the file's bytes, so it can be sent to a worker. Inputs and outputs go by position."""

    def __init__(self, path: PathLike) -> None:
        self.__name__, path = Path(path).stem, Path(path)
        if not path.is_file():
            raise ValueError(f"{path}: there is no such file")
        if path.stat().st_size > MOST_BYTES:
            raise ValueError(f"{path}: is over {MOST_BYTES >> 20} MiB, too large for a bot")
        self.content = path.read_bytes()
        try:
            metadata = self._session.get_modelmeta().custom_metadata_map
        except ImportError:
            raise ValueError(
                f"{path}: this needs onnxruntime, from the extra 'onnx': "
                'run pip install ".[onnx]" in the project\'s folder'
            ) from None
        except Exception as error:  # onnxruntime's share no base class
            raise ValueError(
                f"{path}: is cut short, keeps its weights in another file, or is not ONNX "
                f"({error!s:.200})"
            ) from None
        inputs = self._session.get_inputs()
        self.settings = _settings(path, metadata, len(inputs))
        self.observation_size = (inputs[0].shape or [None])[-1]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_session"}

    def __call__(self, *arrays: Array) -> Any:
        feed = {}
        for port, array in zip(self._session.get_inputs(), arrays, strict=True):
            kind = port.type.removeprefix("tensor(").removesuffix(")")
            feed[port.name] = array.astype(_TYPES.get(kind, kind), copy=False)
        outputs = self._session.run(None, feed)
        return outputs[0] if len(arrays) == 2 else tuple(outputs[:2])

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a tournament has a worker on every core
        options.log_severity_level = 4  # its errors are raised too
        return onnxruntime.InferenceSession(self.content, options, ["CPUExecutionProvider"])


def _settings(path: Path, metadata: dict[str, str], inputs: int) -> dict[str, Any]:
    if missing := [name for name in ("observation", "actions") if name not in metadata]:
        raise ValueError(f"{path}: its metadata must say what it learnt on: {', '.join(missing)}")
    size = metadata.get("state_size", "0")
    if not size.isdecimal() or len(size) > 9:
        raise ValueError(f"{path}: state_size must be a whole number, not {size!r:.40}")
    wanted = ("observations", "masks", "state")[: 3 if int(size) else 2]
    if inputs != len(wanted):
        raise ValueError(f"{path}: has {inputs} inputs, and must have {', '.join(wanted)}")
    names = ("observation", "actions", "memory", "name")
    return {name: metadata[name] for name in names if name in metadata} | {"state_size": int(size)}
