"""The programs that this process waits for. A worker ends them when its run ends."""

import os
import signal
from contextlib import suppress

#: Their process groups.
running: set[int] = set()


def end_all() -> None:
    for group in list(running):
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)
