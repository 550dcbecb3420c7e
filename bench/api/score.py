"""`score`: a run whose one system looks its output up among files that were processed elsewhere."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from bench.api.destination import destination
from bench.audio import Clip, audio_files, is_narrower
from bench.audio.listing import unread_note
from bench.audio.reading import read_header
from bench.config import sweep
from bench.config.arguments import Arguments, as_path
from bench.corpus.copies import without_copies
from bench.corpus.dataset import Origin
from bench.corpus.manifest import Mixture
from bench.errors import BenchError, printable
from bench.metrics.swapped import SwapCheck
from bench.outside.processed import PROCESSED, ProcessedFile, processed_files
from bench.outside.transcripts import with_transcripts
from bench.pipeline.plan import plan_run
from bench.pipeline.run import FOR_TABLES, Pipeline

if TYPE_CHECKING:
    from bench.api.results import Results

KEYS = ("metrics", "recognizer", "sample_rate", "out", "cache", "workers", "device", "seed")
#: The default metrics that need no transcript.
METRICS_WITHOUT_WORDS = "metrics=[pesq,segsnr,stoi]"
_WITH_WORDS = "metrics=[pesq,segsnr,stoi,wer]"
_ORIGIN = Origin(corpus="files", noise="", split="", synthetic=False)


@dataclass(frozen=True)
class _Options:
    transcripts: Path | None = None


def score(
    clean: str | Path | None, processed: str | Path, *overrides: str, always_save: bool = False
) -> "Results":
    """Score a file or a folder against the clean file or folder, or with `None` for that.

    The run is saved if `out=FOLDER` is among the overrides. With `always_save`, a new folder under
    results/ stands in for that, as on the command line.

    >>> score("clean", "enhanced", "metrics=[pesq,estoi]").table()  # doctest: +SKIP
    >>> score(None, "enhanced", "transcripts=text", "recognizer=whisper")  # doctest: +SKIP
    """
    arguments = Arguments.of_call("score", overrides)
    arguments.allow_only("score", (*KEYS, "transcripts"))
    listing = arguments.only("transcripts").options(_Options).transcripts
    clean = None if clean is None else as_path("clean", clean)
    processed = as_path("processed", processed)
    files = processed_files(clean, processed)
    wants_words = listing or any(key.startswith("recognizer") for key in arguments.keys)
    default_metrics = _WITH_WORDS if wants_words else METRICS_WITHOUT_WORDS
    job = sweep.single_job(arguments.without("transcripts"), "score", [default_metrics])
    if any(metric.get("from_recognizer") for metric in job.config["metrics"]):
        files = with_transcripts(files, listing)
    mixtures: list[Mixture] = list(files)
    command = arguments.command("score", *filter(None, [clean]), processed)
    folder = destination(job, command, "score" if always_save else None)

    pipeline = Pipeline(job.config)
    plan = plan_run(
        [job],
        pipeline.options,
        systems_of=lambda _: [PROCESSED],
        dataset_of=lambda selection: selection.given(mixtures, _ORIGIN),
        checks=[SwapCheck()] if clean else [],
        recorded_keys=KEYS,
    )
    # On one file, the report's libraries take longer to import than a worker takes to score.
    with ThreadPoolExecutor(1) as background:
        background.map(import_module, [*FOR_TABLES, "filelock"])
        finished = pipeline.run(plan)
    from bench.api.results import Results

    finished.run.meta["notes"] += _unused_references(clean, mixtures) if clean else []
    finished.run.meta["notes"] += unread_note(processed)
    finished.run.meta["notes"] += _unscored_band(files, plan.benchmarks[0].protocol.dataset.rate)
    results = Results(finished, pipeline.options, command)
    if folder:
        results.save(folder.path())
    return results


def _unused_references(clean: Path, mixtures: list[Mixture]) -> list[str]:
    references = without_copies(audio_files(clean)) if clean.is_dir() else []
    used = {mixture.audio.path.resolve() for mixture in mixtures if isinstance(mixture.audio, Clip)}
    unused = [printable(path.name) for path in references if path.resolve() not in used]
    if not unused:
        return []
    return [
        f"{len(unused)} of {len(references)} clean files have no processed file and are in no "
        f"mean, such as {unused[0]}."
    ]


def _unscored_band(files: list[ProcessedFile], rate: int) -> list[str]:
    """A note if processed files have a wider band than the one in which they were scored."""
    wider = []
    for file in files:
        with suppress(BenchError):  # The row of an unreadable file says so.
            if is_narrower(rate, than=read_header(file.path).sample_rate):
                wider.append(printable(file.path.name))
    if not wider:
        return []
    return [
        f"No score saw the band above {rate / 2000:g} kHz, which {len(wider)} of {len(files)} "
        f"processed files have, such as {wider[0]}."
    ]
