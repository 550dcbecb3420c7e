"""The workers of a Dask cluster in place of this machine's."""

import pickle
import socket
import sys
import threading
import time
import uuid
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

from bench.cache.sources import Sources, code_fingerprint, expect_sources, is_ours, sources_of
from bench.errors import BenchError, CacheError
from bench.pipeline.fitting import forget_models, forget_scorers
from bench.pipeline.workers import WATCH_EVERY_S, Call, Workers

_one_at_a_time = threading.Lock()
_joined_runs: set[str] = set()


@dataclass(frozen=True)
class _Terms:
    """What a worker must agree to. They go with every task, since a worker may join at any time."""

    path: list[str]
    fingerprints: dict[str, str]
    sources: Sources

    def accept(self) -> None:
        sys.path += [folder for folder in self.path if folder not in sys.path]
        # A worker remembers these from its first run, as it does the modules that it imported.
        if any(code_fingerprint(name) != known for name, known in self.fingerprints.items()):
            raise CacheError(
                f"a Dask worker on {socket.gethostname()} has other code or library versions than "
                "this process, and would give other scores: update and restart the workers"
            )
        expect_sources(self.sources)
        # Fitted models and the user's modules may hold weights that have changed since.
        forget_models()
        forget_scorers()
        for module in self.sources:
            if not is_ours(module):
                sys.modules.pop(module, None)


def _call(run: str, terms: bytes, call: bytes) -> Any:
    """PESQ and the fitted models are not safe to share, so a process runs one call at a time."""
    with _one_at_a_time, threadpool_limits(1):
        if run not in _joined_runs:
            pickle.loads(terms).accept()
            _joined_runs.add(run)
        return pickle.loads(call)()


class DaskWorkers(Workers):
    def __init__(self, address: str, code: tuple[str, ...]) -> None:
        super().__init__(1)
        self._address, self._code = address, (__name__, *code)
        self._counted = -float("inf")
        self.renew()

    @property
    def count(self) -> int:
        """The workers that are there now."""
        if self._pool and time.monotonic() > self._counted + WATCH_EVERY_S:
            self._count, self._counted = max(len(self._client.nthreads()), 1), time.monotonic()
        return self._count

    def renew(self) -> None:
        """The cluster's processes are not ours to end, but they load the user's code anew."""
        fingerprints = {name: code_fingerprint(name) for name in self._code}
        self._run = uuid.uuid4().hex
        self._terms = pickle.dumps(_Terms(sys.path, fingerprints, sources_of(self._code)))

    def _start(self) -> Any:
        try:
            from distributed import Client
        except ImportError as error:
            raise BenchError('dask= needs the dask extra: pip install -e ".[dask]"') from error
        try:
            self._client = Client(self._address, timeout=10, set_as_default=False)
            self._client.wait_for_workers(1, timeout=60)
        except (OSError, ValueError) as error:
            raise BenchError(f"no Dask cluster with workers at {self._address}: {error}") from error
        return self._client.get_executor(pure=False)

    def _stop(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False)
            self._client.close()
        self._pool = None

    def submit(self, call: Call) -> Future[Any]:
        self._pool = self._pool or self._start()
        future: Future[Any] = self._pool.submit(_call, self._run, self._terms, pickle.dumps(call))
        return future

    def _is_death(self, error: BaseException | None) -> bool:
        from distributed import KilledWorker

        return isinstance(error, KilledWorker)
