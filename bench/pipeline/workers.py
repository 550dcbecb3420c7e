"""Runs calls in worker processes, and survives their death.

The workers are forked from a server that has made the slow imports once, so a run starts them in a
fraction of the time that joblib's loky needs: docs/speed.md has the measurement.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from multiprocessing import forkserver, resource_tracker
from multiprocessing.connection import Connection
from types import ModuleType
from typing import Any, Self, TypeVar

from bench import programs
from bench.errors import BenchError
from bench.pipeline.failures import Failure

Call = Callable[[], Any]
Tag = TypeVar("Tag")

#: Work is shared out by utterance, so threads inside a worker would only compete for cores.
#: One thread also makes every sum the same, whatever the number of workers.
ONE_THREAD = dict.fromkeys(
    [f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")], "1"
) | {"VECLIB_MAXIMUM_THREADS": "1"}

#: glibc would hand each freed array back to the system, and fault its pages in again for the next.
_WORKER_SETTINGS = ONE_THREAD | {
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**26),
}

WATCH_EVERY_S = 2

#: Slow imports, made once in the process that workers are forked from. Our own code and the
#: user's are not among them: each run loads those afresh, since they may have been edited.
PRELOADED = ["av", "scipy.signal", "soundfile"]
#: librosa imports each of these only at its first use.
_FOR_SPECTRA = ["librosa.core.spectrum", "librosa.core.audio", "librosa.util.utils"]


#: The result of each call that was in flight when a worker died.
DIED = Failure("the worker process died (a crash in native code, or out of memory)")


def _start_worker(lifeline: Connection, environment: dict[str, str], set_up: Call | None) -> None:
    os.environ.update(environment)
    if set_up:
        set_up()

    def end_with_the_run() -> None:
        lifeline.poll(None)  # until the parent closes its end, or is killed
        programs.end_all()
        os._exit(1)

    threading.Thread(target=end_with_the_run, daemon=True).start()


@contextmanager
def _spawning() -> Iterator[None]:
    """New processes get one thread each, leave Ctrl-C to us, and do not run the main script."""
    resource_tracker.ensure_running()  # first, as it would lift the block on the signal
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    main = sys.modules["__main__"]
    before = {name: os.environ[name] for name in _WORKER_SETTINGS if name in os.environ}
    sys.modules["__main__"] = ModuleType("__main__")
    os.environ.update(_WORKER_SETTINGS)
    try:
        yield
    finally:
        sys.modules["__main__"] = main
        for name in _WORKER_SETTINGS:
            del os.environ[name]
        os.environ.update(before)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def warm_up(*, spectra: bool = True) -> None:
    """Begin the workers' slow imports in the background, while the caller makes its own."""
    forkserver.set_forkserver_preload([*PRELOADED, *_FOR_SPECTRA] if spectra else PRELOADED)
    with _spawning():
        forkserver.ensure_running()


class Workers:
    """A pool of processes on this machine. Each starts when it is needed, and runs `set_up`."""

    def __init__(self, count: int | None, set_up: Call | None = None) -> None:
        from joblib import cpu_count  # which knows a container's quota

        self._count = count or cpu_count()
        self._set_up = set_up
        #: It is called every few seconds while calls run, and may raise to end them.
        self.watch: Call = lambda: None
        self._pool: Any = None

    @property
    def count(self) -> int:
        return int(self._count)

    def renew(self) -> None:
        """Give the next calls to processes that have run nothing yet."""
        self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def _start(self) -> Any:
        warm_up()
        context = multiprocessing.get_context("forkserver")
        theirs, self._lifeline = context.Pipe(duplex=False)
        arguments = theirs, dict(os.environ), self._set_up
        return ProcessPoolExecutor(self.count, context, _start_worker, arguments)

    def _stop(self) -> None:
        if self._pool:
            self._lifeline.close()
            self._pool.shutdown()
        self._pool = None

    def _is_death(self, error: BaseException | None) -> bool:
        return isinstance(error, BrokenExecutor)

    def submit(self, call: Call) -> "Future[Any]":
        try:
            self._pool = self._pool or self._start()
            with _spawning():
                future: Future[Any] = self._pool.submit(call)
        except BrokenExecutor:
            self._stop()
            return self.submit(call)
        except (EOFError, ConnectionError) as error:
            raise BenchError("the workers could not start, for the reason above") from error
        return future

    def run(self, calls: Iterable[tuple[Tag, Call]]) -> Iterator[tuple[Tag, Any]]:
        """Each call's tag with its result, as they finish. Only a few are in flight at a time.

        A death takes all calls in flight with it. None is running when `DIED` is yielded, so the
        caller can try them `alone` to learn which one kills.
        """
        waiting = iter(calls)
        running: dict[Future[Any], Tag] = {}
        while True:
            for tag, call in islice(waiting, max(2 * self.count - len(running), 0)):
                running[self.submit(call)] = tag
            if not running:
                return
            done = wait(running, WATCH_EVERY_S, FIRST_COMPLETED).done
            self.watch()
            if any(self._is_death(future.exception()) for future in done):
                done = wait(running).done
            for future in done:
                died = self._is_death(future.exception())
                yield running.pop(future), DIED if died else future.result()

    def run_apart(self, calls: Mapping[Tag, Call]) -> Iterator[tuple[Tag, Any]]:
        """As `run`, but only a call that kills a worker by itself gives `DIED`."""
        for tag, result in self.run(calls.items()):
            yield tag, self.alone(calls[tag]) if result is DIED else result

    def alone(self, call: Call) -> Any:
        [(_, result)] = self.run([(None, call)])
        return result
