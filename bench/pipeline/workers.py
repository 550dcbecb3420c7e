"""Runs calls in worker processes, and survives their death."""

import gc
import multiprocessing
import os
import pickle
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from itertools import islice
from multiprocessing.connection import Connection
from typing import Any, Self

from bench import programs
from bench.errors import BenchError
from bench.pipeline import fork_server
from bench.pipeline.failures import Failure
from denoisers import blas

Call = Callable[[], Any]

WATCH_EVERY_S = 2

#: The result of each call that was in flight when a worker died.
DIED = Failure("the worker process died (a crash in native code, or out of memory)")


def _start_worker(lifeline: Connection, environment: dict[str, str], set_up: bytes) -> None:
    gc.freeze()
    gc.enable()
    os.environ.update(environment)
    blas.warm_up()
    if (call := pickle.loads(set_up)) is not None:
        call()

    def end_with_the_run() -> None:
        lifeline.poll(None)  # until the parent closes its end, or is killed
        programs.end_all()
        os._exit(1)

    threading.Thread(target=end_with_the_run, daemon=True).start()


def cores() -> int:
    from joblib import cpu_count  # It knows a container's quota.

    return int(cpu_count())


class Workers:
    """A pool of processes on this machine. Each starts when it is needed, and runs `set_up`."""

    def __init__(self, count: int | None, set_up: Call | None = None) -> None:
        self._count = count or cores()
        self._set_up = set_up
        #: It is called every few seconds while calls run, and may raise to end them.
        self.watch: Call = lambda: None
        self._pool: Any = None

    @property
    def count(self) -> int:
        return self._count

    def renew(self) -> None:
        """Give the next calls to processes that have run nothing yet."""
        self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def _start(self) -> Any:
        fork_server.start()
        context = multiprocessing.get_context("forkserver")
        theirs, self._lifeline = context.Pipe(duplex=False)
        # As bytes, or we would wait at the pipe for each worker's imports in turn.
        arguments = theirs, dict(os.environ), pickle.dumps(self._set_up)
        return ProcessPoolExecutor(self.count, context, _start_worker, arguments)

    def _stop(self) -> None:
        if self._pool:
            self._lifeline.close()
            self._pool.shutdown()
        self._pool = None

    def _is_death(self, error: BaseException | None) -> bool:
        return isinstance(error, BrokenExecutor)

    def submit(self, call: Call) -> Future[Any]:
        try:
            self._pool = self._pool or self._start()
            with fork_server.spawning():
                future: Future[Any] = self._pool.submit(call)
        except BrokenExecutor:
            self._stop()
            return self.submit(call)
        except (EOFError, ConnectionError) as error:
            raise BenchError("the workers could not start, for the reason above") from error
        return future

    def run[Tag](self, calls: Iterable[tuple[Tag, Call]]) -> Iterator[tuple[Tag, Any]]:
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

    def run_apart[Tag](self, calls: Mapping[Tag, Call]) -> Iterator[tuple[Tag, Any]]:
        """As `run`, but only a call that kills a worker by itself gives `DIED`."""
        for tag, result in self.run(calls.items()):
            yield tag, self.alone(calls[tag]) if result is DIED else result

    def alone(self, call: Call) -> Any:
        [(_, result)] = self.run([(None, call)])
        return result
