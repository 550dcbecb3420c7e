"""The workers of a Dask cluster in place of this machine's."""

import sys
import threading
from concurrent.futures import Future
from typing import Any

from threadpoolctl import threadpool_limits

from bench.cache.sources import code_fingerprint, expect_sources, sources_of
from bench.errors import BenchError
from bench.pipeline.fitting import forget_fitted
from bench.pipeline.workers import Call, Workers

_one_at_a_time = threading.Lock()


def _call(call: Call) -> Any:
    """PESQ and the fitted models are not safe to share, so a process runs one call at a time."""
    with _one_at_a_time, threadpool_limits(1):
        return call()


def _fingerprints(path: list[str], code: tuple[str, ...]) -> list[str]:
    """A worker remembers these from its first run, as it does the modules that it imported."""
    sys.path += [folder for folder in path if folder not in sys.path]
    return [code_fingerprint(name) for name in code]


class DaskWorkers(Workers):
    def __init__(self, address: str, code: tuple[str, ...]) -> None:
        super().__init__(1)
        self._address, self._code = address, (__name__, *code)

    def _start(self) -> Any:
        try:
            from distributed import Client
        except ImportError as error:
            raise BenchError('dask= needs the dask extra: pip install ".[dask]"') from error
        try:
            self._client = Client(self._address, timeout=10, set_as_default=False)
            self._client.wait_for_workers(1, timeout=60)
        except (OSError, ValueError) as error:
            raise BenchError(f"no Dask cluster with workers at {self._address}: {error}") from error
        answers = self._client.run(_fingerprints, sys.path, self._code)
        ours = [code_fingerprint(name) for name in self._code]
        if stale := [name for name, theirs in answers.items() if theirs != ours]:
            self._client.close()
            raise BenchError(
                f"the Dask worker {stale[0]} has other code or library versions than this "
                "process, and would give other scores: update and restart the workers"
            )
        self._client.run(expect_sources, sources_of(self._code))
        self._client.run(forget_fitted)  # They may hold weights that have changed since.
        self.count = len(answers)
        return self._client.get_executor(pure=False)

    def _stop(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False)
            self._client.close()
        self._pool = None

    def submit(self, call: Call) -> "Future[Any]":
        self._pool = self._pool or self._start()
        future: Future[Any] = self._pool.submit(_call, call)
        return future

    def _is_death(self, error: BaseException | None) -> bool:
        from distributed import KilledWorker

        return isinstance(error, KilledWorker)
