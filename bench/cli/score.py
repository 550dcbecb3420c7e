"""`python -m bench score CLEAN PROCESSED`: score audio that was processed elsewhere."""

import time
from functools import partial
from typing import Any

from bench import pairs, progress, sweep
from bench.audio import Clip, audio_files, working_rate
from bench.cli import config
from bench.cli.arguments import Arguments
from bench.cli.benchmark import folder_for, publish, writing
from bench.corpus.manifest import check
from bench.engine import DIED, Died
from bench.errors import BenchError
from bench.execution import Execution
from bench.fingerprint import fingerprint
from bench.protocol import Protocol
from bench.store import Run

USAGE = "python -m bench score CLEAN PROCESSED [metrics=[...]] [out=DIR]"
KEYS = ("metrics", "sample_rate", "out", "cache", "workers", "seed")


def main(words: list[str]) -> int:
    started, arguments = time.monotonic(), Arguments.parse(words)
    reference, processed = arguments.expect(USAGE, 2)
    files = pairs.match(reference, processed)
    settings = config.single(arguments, "score", KEYS)
    execution, protocol = Execution.of(settings), Protocol.of(settings)
    words = ["score", *words]
    folder_for(execution.out, "score", words)
    metrics = tuple(metric for metric in protocol.metrics if metric.name != "accuracy")
    if not metrics:
        raise BenchError("word accuracy needs transcripts, and two folders of audio have none")
    clean = {path: Clip(path) for path, _ in files.values()}
    check(clean.values())
    # Scores at two rates are not comparable, so the narrowest reference sets it for all.
    rate = protocol.sample_rate or working_rate(min(clip.sample_rate for clip in clean.values()))

    calls = {
        name: partial(pairs.score_pair, clean[pair[0]], Clip(pair[1]), metrics, rate)
        for name, pair in files.items()
    }
    results: dict[str, dict[str, Any]] = {}
    with execution.engine(len(calls)) as engine, progress.showing() as bar:
        bar.stage("Scoring", len(calls))
        for name, result in engine.run_apart(calls):
            results[name] = {"failure": f"processed: {DIED}"} if result == Died() else result
            bar.advance()

    labels = {"system": "processed", "denoiser": "processed", "side_information": "", "noise": ""}
    rows = [
        labels
        | {"utterance": name, "speaker": path.parent.name, "mixture": clean[path].digest[:12]}
        | results[name]
        for name, (path, _) in files.items()
    ]
    table, scores = sweep.tabulate(rows, [], list(metrics))
    notes = []
    references = audio_files(reference) if reference.is_dir() else []
    if unused := [path.name for path in references if path not in clean]:
        notes.append(
            f"{len(unused)} of {len(references)} clean files have no processed file and are in no "
            f"mean, such as {unused[0]}."
        )
    if sum(result.get("swapped", 0) for result in results.values()) > len(rows) / 2:
        notes.append("The clean audio looks noisier than the processed. Are the two swapped?")
    record = {
        "settings": {},
        "config": {key: settings[key] for key in KEYS},
        "corpus": "files",
        "noise": "",
        "split": "",
        "sample_rate": rate,
        "synthetic": False,
        "speakers_shared": None,
        "clean_accuracy": None,
        "fingerprint": fingerprint([row["mixture"] for row in rows], rate),
    }
    meta = sweep.provenance(started) | {"swept": [], "scores": scores, "notes": notes}
    meta |= {"systems": {"processed": {"config": {}, "real_time_factor": None}}}
    with writing(execution.out, "score", words) as folder:
        publish(Run(table, meta | {"protocols": [record]}), folder, execution, words)
    return 0
