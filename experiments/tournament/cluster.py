"""Playing on a Dask cluster. This needs the extra `cluster`."""

import contextlib
import importlib.util
import sys
from collections.abc import Callable
from concurrent.futures import Executor, Future
from importlib.machinery import ModuleSpec
from typing import Any

import distributed

from cardtable.core.text import short_repr
from experiments.tournament.pools import Timed, dismiss

CONNECT_SECONDS = 10
_Client: Any = distributed.Client  # Dask has no annotations for it


class DaskPool:
    losses: tuple[type[BaseException], ...] = (distributed.KilledWorker,)

    def __init__(self, address: str, token: str) -> None:
        try:
            self._client = _Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ValueError(
                f"no Dask scheduler answers at {short_repr(address)}: {error!s:.200}"
            ) from None
        self._executor: Executor = self._client.get_executor(pure=False)
        self._token = token
        # Asked in a way that needs none of our code. An older cardtable lacks this module.
        look_up = importlib.util.find_spec, dismiss.__module__
        found = self._client.run(*look_up, on_error="return")
        if not found:
            print(f"Waiting for a worker to join {address}.", file=sys.stderr)
        try:
            found[address] = self._client.run_on_scheduler(*look_up)
        except ImportError:
            found[address] = None
        if lacking := [at for at, spec in found.items() if not isinstance(spec, ModuleSpec)]:
            self._client.close()
            raise ValueError(f"this cardtable is not installed for Dask at {', '.join(lacking)}")

    @property
    def capacity(self) -> int:
        """Workers may come and go."""
        try:
            return 2 * max(1, sum(self._client.nthreads().values()))
        except (OSError, AttributeError):  # a client that has lost its scheduler has None
            raise ConnectionError(
                "the Dask scheduler is gone; the games so far are saved"
            ) from None

    def submit(self, function: Callable[..., Timed], /, *arguments: Any) -> Future[Timed]:
        return self._executor.submit(function, *arguments)

    def close(self) -> None:
        with contextlib.suppress(OSError, AttributeError):
            self._executor.shutdown(wait=False)
            self._client.run(dismiss, self._token, on_error="ignore")
        self._client.close()
