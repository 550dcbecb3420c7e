"""Reading a large corpus on several cores. A plan reads every file, to check it and to hash it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import batched

from bench.audio import Clip
from bench.corpus.manifest import read_ahead
from bench.errors import BenchError
from bench.fingerprint import fingerprint
from bench.pipeline.workers import DIED, Workers, cores

#: Fewer short files than this are read sooner than workers start.
FEWEST_CLIPS = 500
#: A cluster's login node makes plans too, and its cores are not all ours.
MOST_WORKERS = 8
_CLIPS_PER_CALL = 64


@contextmanager
def reading_on(worker_count: int | None) -> Iterator[None]:
    """Within this, so many workers read the files that are checked. None means one per core."""
    with read_ahead.set(partial(_read_in_workers, worker_count)):
        yield


def _read_in_workers(worker_count: int | None, clips: list[Clip]) -> None:
    """Give each clip its hash. A bad one stays unread, for the check to find and to name."""
    unread = list({id(clip): clip for clip in clips if not clip.was_read}.values())
    if len(unread) < FEWEST_CLIPS or (count := min(worker_count or cores(), MOST_WORKERS)) == 1:
        return
    parts = batched(unread, _CLIPS_PER_CALL, strict=False)
    with Workers(count) as workers:
        for part, copies in workers.run((part, partial(_read, part)) for part in parts):
            if copies is not DIED:
                for clip, copy in zip(part, copies, strict=True):
                    clip.learn_from(copy)


def _read(clips: tuple[Clip, ...]) -> tuple[Clip, ...]:
    for clip in clips:
        with suppress(BenchError):
            fingerprint(clip)
    return clips
