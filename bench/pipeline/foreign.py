"""Care for denoisers whose code is not ours, and so may read anything and keep state.

Their outputs lie in the cache as unfinished while a run lasts, so that it can resume. When it ends
they are dropped, unless the user has pinned a version.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from functools import partial
from typing import Any

from bench.pipeline import tasks
from bench.pipeline.outputs import distance
from bench.pipeline.rows import Outcome, Row
from bench.pipeline.workers import DIED, Workers

#: Outputs this close are the same but for rounding, as on a GPU: 60 dB down.
SAME = 1e-3
#: A change of order must move an output this many times as far as a plain repeat does.
BEYOND_CHANCE = 3
KEEPS_STATE = (
    "denoiser: its output depends on earlier calls, so the order of the files would change its "
    "scores. Reset its state, and seed any generator, in each call"
)

Sketches = list[list[float] | None]


def resume(rows: list[Row], workers: Workers) -> list[str]:
    """Take up what an interrupted run left, if the denoiser still gives the same output.

    Its files may have been edited since, so some rows are made again. Returns a note on the rest.
    """
    waiting = [row for row in rows if row.system.is_foreign and not row.outcome.output]
    for row in waiting:
        row.look_up("unfinished")
    left = _by_system(row for row in waiting if row.outcome.output)
    samples, notes = [_covering(own) for own in left], []
    for own, sample, again in zip(left, samples, _repeat(samples, workers), strict=True):
        is_unchanged = all(again) and _farthest(_sketches_of(sample), again) <= SAME
        for row in own:
            row.outcome = row.outcome if is_unchanged else Outcome()
            row.is_resumed = is_unchanged
        if is_unchanged and len(sample) < len(own):
            notes.append(
                f"{len(own):,} rows of {own[0].system.label} are from an interrupted run. "
                f"{len(sample):,} of them were made again, and came out the same."
            )
    return notes


def check_order(rows: list[Row], workers: Workers) -> list[str]:
    """Fail the rows of a system that keeps state. Returns a note on each that is random.

    Its last, middle and first row are made again, in that order and in a new process.
    """
    groups = _by_system(row for row in rows if row.system.is_foreign and row.has_new_output)
    samples = [_last_middle_first(own) for own in groups]
    notes = []
    for sample, again in zip(samples, _repeat(samples, workers), strict=True):
        by_order = _farthest(_sketches_of(sample), again)
        if by_order <= SAME:
            continue
        system = sample[0].system
        by_chance = _farthest(*_repeat([sample], workers), *_repeat([sample], workers))
        if by_order > BEYOND_CHANCE * by_chance:
            _refuse([row for row in rows if row.system.denoiser_key == system.denoiser_key])
        else:
            notes.append(
                f"{system.label} gives another output each time, so its scores are one draw."
            )
    return notes


def finish(rows: list[Row]) -> None:
    """Keep the outputs of pinned versions for later runs, and drop the others."""
    for own in _by_system(row for row in rows if row.system.is_foreign and row.key):
        if any(row.outcome.fault == KEEPS_STATE for row in own):  # Another job may have found it.
            _refuse(own)
        for row in own:
            assert row.key is not None
            cache, output = row.protocol.cache, row.outcome.output
            if cache.has("unfinished", row.key):
                if output and row.system.is_cached:
                    cache.keep_values("outputs", row.key, asdict(output))
                cache.drop("unfinished", row.key)


def _refuse(rows: list[Row]) -> None:
    for row in rows:
        row.outcome = Outcome(fault=KEEPS_STATE)


def _last_middle_first(rows: list[Row]) -> list[Row]:
    own = list({row.mixture.digest: row for row in rows}.values())
    return list(dict.fromkeys([own[-1], own[len(own) // 2], own[0]]))


def _by_system(rows: Iterable[Row]) -> list[list[Row]]:
    """Systems that share their denoiser's output count as one."""
    groups = defaultdict(list)
    for row in rows:
        groups[row.system.denoiser_key].append(row)
    return list(groups.values())


def _covering(rows: list[Row]) -> list[Row]:
    """A row of each noise, SNR, distortion and utterance, but of utterances at most half."""
    chosen, seen = list[Row](), set[object]()
    for with_utterance, most in (False, len(rows)), (True, len(rows) // 2):
        for row in sorted(rows, key=lambda row: row.mixture.digest):  # A fixed shuffle.
            mixture = row.mixture
            condition = {mixture.noise, mixture.snr_db, mixture.distortion}
            utterance = (mixture.utterance.name,)
            is_new = utterance not in seen if with_utterance else not condition <= seen
            if is_new and len(chosen) < most:
                chosen.append(row)
                seen |= {*condition, utterance}
    return chosen


def _sketches_of(rows: list[Row]) -> Sketches:
    return [row.outcome.output.sketch if row.outcome.output else None for row in rows]


def _repeat(samples: list[list[Row]], workers: Workers) -> list[Sketches]:
    """Denoise each list of rows again, in its order. Workers that have had other rows are ended."""
    calls = {
        index: partial(tasks.sketches, [(row.model, row.mixture) for row in sample])
        for index, sample in enumerate(samples)
    }
    live = [index for index, sample in enumerate(samples) if sample[0].system.in_process]
    found: dict[int, Any] = {index: calls.pop(index)() for index in live}
    if calls:
        workers.renew()
        found |= workers.run_apart(calls)
    return [[None] * len(s) if found[i] is DIED else found[i] for i, s in enumerate(samples)]


def _farthest(first: Sketches, second: Sketches) -> float:
    """The largest distance between two outputs for one row. A call that failed shows nothing."""
    pairs = zip(first, second, strict=True)
    return max((distance(a, b) for a, b in pairs if a and b), default=0.0)
