"""The process that workers are forked from. It makes the slow imports once for all of them.

This module imports nothing slow itself, so that a command can start the server first of all.
"""

import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, suppress
from multiprocessing import forkserver, resource_tracker
from pathlib import Path
from types import ModuleType

#: Work is shared out by utterance, so threads inside a worker would only compete for cores.
#: One thread also makes every sum the same, whatever the number of workers.
ONE_THREAD = dict.fromkeys(
    [f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")], "1"
) | {"VECLIB_MAXIMUM_THREADS": "1"}

#: glibc would hand each freed array back to the system, and fault its pages in again for the next.
#: Larger ones, such as Whisper's attention maps, still are, but fault in fast as huge pages.
_WORKER_SETTINGS = ONE_THREAD | {
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**26),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}

#: The libraries that the server imports. Our own code and the user's are not among them: each run
#: loads those afresh, since they may have been edited.
FOR_DENOISING = ("av", "soundfile", "soxr", "scipy.fft", "scipy.ndimage")
FOR_SCORING = (*FOR_DENOISING, "pystoi")


@contextmanager
def spawning() -> Iterator[None]:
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


def start(libraries: Sequence[str] = FOR_SCORING) -> None:
    """Begin the server's imports in the background, unless this process has a server already."""
    forkserver.set_forkserver_preload([f"{__name__}_set_up", *libraries])
    # The server imports from its working folder first, where the user may have a bench.py.
    with spawning(), chdir(Path(__file__).parents[2]):
        forkserver.ensure_running()


def stop() -> None:
    """For the end of a command. Left to tidy up, the server would keep its output open for long."""
    if server := forkserver._forkserver._forkserver_pid:  # type: ignore[attr-defined]
        with suppress(ProcessLookupError):
            os.kill(server, signal.SIGTERM)
