"""An ONNX file as the function of a `Policy`."""

import json
import re
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from cardtable.compiler import Array
from cardtable.core.registry import find
from cardtable.core.text import short_repr

MOST_BYTES = 512 * 2**20
_TYPES = {"float": np.float32, "double": np.float64}  # where ONNX's name is not NumPy's
# How a tensor names the file that holds it: a key, and then the length of its value.
_LOCATION = re.compile(rb"\n\x08location\x12([\x80-\xff]?[\x00-\x7f])")


class OnnxNetwork:
    """Holds the files' bytes, so it can be sent to a worker. Inputs and outputs go by position."""

    def __init__(self, path: Path) -> None:
        self.__name__, self._content = path.stem, _read(path, "there is no such file")
        # Left to itself, the runtime would look for these in the current folder.
        self._weights = {
            name: _read(path.parent / name, f"keeps its weights in {name:.200}, which is missing")
            for name in _weights_files(self._content)
        }
        try:
            self._metadata = self._session.get_modelmeta().custom_metadata_map
        except ImportError:
            raise ValueError(
                "this needs onnxruntime, from the extra 'onnx': "
                'run pip install ".[onnx]" in the project\'s folder'
            ) from None
        except Exception as error:  # onnxruntime's share no base class
            raise ValueError(_cause(str(error))) from None
        inputs = self._session.get_inputs()
        self.observation_size = inputs[0].shape[-1] if inputs and inputs[0].shape else None

    @property
    def content(self) -> bytes:
        """All that it is made of."""
        return b"".join([self._content, *self._weights.values()])

    def settings(self, given: dict[str, Any]) -> dict[str, Any]:
        """The arguments of `Policy` that its metadata tells, under those that are given."""
        metadata, size = self._metadata, self._metadata.get("state_size", "0")
        if not size.isdecimal() or len(size) > 9:
            raise ValueError(f"state_size must be a whole number, not {short_repr(size)}")
        names = ("observation", "actions", "memory", "name")
        settings = {name: metadata[name] for name in names if name in metadata}
        settings |= {"state_size": int(size), **given}
        if missing := [name for name in names[:2] if name not in settings]:
            raise ValueError(f"its metadata must say what it learnt on: {', '.join(missing)}")
        if "game" in metadata and "rules" not in given:
            try:
                options = dict(**json.loads(metadata["options"]))
            except (KeyError, ValueError, TypeError, RecursionError):
                raise ValueError(
                    "its metadata has game, and so needs options: json.dumps(rules.options())"
                ) from None
            settings["rules"] = find(metadata["game"]).rules(**options)
        self._check_inputs(settings["observation"], bool(settings["state_size"]))
        return settings

    def _check_inputs(self, observation: str, has_state: bool) -> None:
        seen = np.float32 if observation == "float" else np.int8
        given: dict[str, Any] = {"observations": seen, "masks": np.bool_}
        if has_state:
            given["state"] = np.float32
        ports = self._session.get_inputs()
        if len(ports) != len(given):
            raise ValueError(f"has {len(ports)} inputs, and must have {', '.join(given)}")
        for port, (what, dtype) in zip(ports, given.items(), strict=True):
            if not np.can_cast(dtype, _dtype(port), "same_kind"):
                raise ValueError(
                    f"takes its {what} as {_dtype(port)}, which cannot hold {np.dtype(dtype)}: "
                    f"export it with an example of observation={observation!r}"
                )
            if port.shape and isinstance(port.shape[0], int):
                raise ValueError(
                    f"takes just {port.shape[0]} rows of {what}, and must take any number: "
                    "export it with dynamic_shapes"
                )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_session"}

    def __call__(self, *arrays: Array) -> Any:
        ports = zip(self._session.get_inputs(), arrays, strict=True)
        feed = {port.name: array.astype(_dtype(port), copy=False) for port, array in ports}
        outputs = self._session.run(None, feed)
        return outputs[0] if len(arrays) == 2 else tuple(outputs[:2])

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a tournament has a worker on every core
        options.log_severity_level = 4  # its errors are raised too
        if names := list(self._weights):
            contents = list(self._weights.values())
            sizes = list(map(len, contents))
            options.add_external_initializers_from_files_in_memory(names, contents, sizes)
        return onnxruntime.InferenceSession(self._content, options, ["CPUExecutionProvider"])


def _read(path: Path, missing: str) -> bytes:
    if not path.is_file():
        raise ValueError(missing)
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"{path.name} is over {MOST_BYTES >> 20} MiB, too large for a bot")
    return path.read_bytes()


def _weights_files(content: bytes) -> list[str]:
    names = set()
    for found in _LOCATION.finditer(content):
        length = sum((byte & 127) << 7 * at for at, byte in enumerate(found[1]))
        name = content[found.end() : found.end() + length].decode(errors="replace")
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise ValueError(f"keeps its weights in {name:.200}, which is outside its folder")
        names.add(name)
    return sorted(names)


def _cause(message: str) -> str:
    if "protobuf" in message:
        return "is cut short, or is not ONNX"
    # The cause comes last, after a path and a signature in the runtime's source.
    told = message.rpartition("&, int) ")[2].strip()[-500:]
    return f"ONNX Runtime cannot run it; if that is too old, export for an earlier opset: {told}"


def _dtype(port: Any) -> np.dtype[Any]:
    kind = port.type.removeprefix("tensor(").removesuffix(")")
    try:
        return np.dtype(_TYPES.get(kind, kind))
    except TypeError:
        raise ValueError(f"takes {port.name} as {port.type}, which NumPy lacks") from None
