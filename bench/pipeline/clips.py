"""The few clips of a run that are kept for listening, made by the workers or found in the cache."""

import hashlib
import io
import json
from dataclasses import dataclass
from functools import partial
from typing import Any
from zipfile import ZipFile

import numpy as np

from bench.cache.sources import code_fingerprint
from bench.fingerprint import fingerprint
from bench.pipeline import clip_files
from bench.pipeline.clip_choice import choose
from bench.pipeline.clip_files import ClipOrder
from bench.pipeline.failures import Failure, attempt
from bench.pipeline.fitting import Model
from bench.pipeline.outputs import scored_audio
from bench.pipeline.plan import Benchmark
from bench.pipeline.rows import Row
from bench.pipeline.workers import Call, Workers
from bench.store.clips import RANGE_DB, Clips
from bench.systems import Lookup
from denoisers.base import Audio

MOST_PROTOCOLS = 4


@dataclass(eq=False)
class _Wanted:
    """A clip to make, and its entry in clips.json. With no `audio_key`, it is the clean speech."""

    entry: dict[str, Any]
    row: Row
    audio_key: str | None = None

    @property
    def key(self) -> str:
        code, rate = code_fingerprint(clip_files.__name__), self.row.protocol.dataset.rate
        return fingerprint(code, self.row.mixture, self.audio_key, rate, RANGE_DB)

    def call(self, may_denoise: bool) -> Call:
        """The call that gives the clip's archive."""
        row, cache = self.row, self.row.protocol.cache
        source: Model | Audio | Failure = row.model
        if not (may_denoise or isinstance(row.system.denoiser, Lookup)):
            source = Failure("the cache has not kept this audio: raise cache_audio_gb")
        elif self.audio_key and row.system.in_process and not cache.has("audio", self.audio_key):
            source = attempt(scored_audio, row.model, row.mixture)
        order = ClipOrder(row.mixture, self.audio_key, row.protocol.dataset.rate, RANGE_DB)
        return partial(attempt, clip_files.make, order, source, cache)


def make_clips(benchmarks: list[Benchmark], workers: Workers, *, may_denoise: bool) -> Clips:
    """Without `may_denoise`, as on a cluster's login node, only cached audio makes clips."""
    clips, wanted = Clips(), []
    for number, benchmark in enumerate(benchmarks[:MOST_PROTOCOLS]):
        seed = benchmark.protocol.dataset.seed
        of_one_seed = [row for row in benchmark.rows if row.protocol.dataset.seed == seed]
        for choice in choose(of_one_seed):
            rows, mixture, entries = choice.rows, choice.rows[0].mixture, []
            if mixture.reference:
                entries.append({"system": None})
                wanted.append(_Wanted(entries[-1], rows[0]))
            for row in rows:
                entries.append(_entry(row))
                if row.outcome.output:
                    wanted.append(_Wanted(entries[-1], row, row.outcome.output.audio_key))
            example = {"protocol": number, "why": choice.why, "system": choice.system}
            clips.examples.append(example | {"mixture": mixture.name, "clips": entries})

    calls = {}
    for clip in wanted:
        if (archive := clip.row.protocol.cache.array("figures", clip.key)) is None:
            calls[clip] = clip.call(may_denoise)
        else:
            _unpack(archive.tobytes(), clip.entry, clips)
    for clip, made in workers.run_apart(calls):
        if isinstance(made, Failure):
            clip.entry["failure"] = f"clip: {made.reason}"
        else:
            clip.row.protocol.cache.keep_array("figures", clip.key, np.frombuffer(made, np.uint8))
            _unpack(made, clip.entry, clips)
    return clips


def _entry(row: Row) -> dict[str, Any]:
    """What the page says beside a system's clip."""
    values, scorers = row.values, row.protocol.scorers
    scores = {score.name: score.pooled([values]) for scorer in scorers for score in scorer.scores}
    entry: dict[str, Any] = {
        "system": row.system.label,
        "scores": {name: value for name, value in scores.items() if value is not None},
        "failure": row.failure,
    }
    entry |= {name: values[name] for s in scorers for name in s.extra_columns if name in values}
    if row.outcome.output and row.outcome.output.level_db is not None:
        entry["level_db"] = row.outcome.output.level_db
    return entry


def _unpack(content: bytes, entry: dict[str, Any], clips: Clips) -> None:
    with ZipFile(io.BytesIO(content)) as archive:
        entry |= json.loads(archive.read("json"))
        for role, suffix in {"audio": "wav", "picture": "png"}.items():
            file = archive.read(suffix)
            entry[role] = f"{hashlib.sha256(file).hexdigest()[:16]}.{suffix}"
            clips.files[entry[role]] = file
