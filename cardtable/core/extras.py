"""What needs more than the plain install."""

import importlib.util


class MissingExtraError(ImportError):
    pass


def require(extra: str, *modules: str) -> None:
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise MissingExtraError(
                f"this needs {module}, from the extra '{extra}': "
                f'run pip install ".[{extra}]" in the project\'s folder'
            )
