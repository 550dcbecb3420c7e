"""`score`: a run whose one system looks its output up among files that were processed elsewhere."""

from pathlib import Path

from bench.api.destination import destination
from bench.api.results import Results
from bench.audio import Clip, audio_files
from bench.config import sweep
from bench.config.arguments import Arguments, as_path
from bench.corpus.dataset import Origin
from bench.corpus.manifest import Mixture
from bench.metrics.swapped import SwapCheck
from bench.outside.processed import PROCESSED, processed_files
from bench.pipeline.plan import plan_run
from bench.pipeline.run import Pipeline

KEYS = ("metrics", "sample_rate", "out", "cache", "workers", "seed")
#: The default metrics that need no transcript.
METRICS_WITHOUT_WORDS = "metrics=[pesq,segsnr,stoi]"
_ORIGIN = Origin(corpus="files", noise="", split="", synthetic=False)


def score(
    clean: str | Path, processed: str | Path, *overrides: str, always_save: bool = False
) -> Results:
    """Score a file or a folder against the clean file or folder.

    The run is saved if `out=FOLDER` is among the overrides. With `always_save`, a new folder under
    results/ stands in for that, as on the command line.

    >>> score("clean", "enhanced", "metrics=[pesq,estoi]").table()  # doctest: +SKIP
    """
    arguments = Arguments.of_call("score", overrides)
    arguments.allow_only("score", KEYS)
    clean, processed = as_path("clean", clean), as_path("processed", processed)
    mixtures = processed_files(clean, processed)
    job = sweep.single_job(arguments, "score", [METRICS_WITHOUT_WORDS])
    command = arguments.command("score", clean, processed)
    folder = destination(job, command, "score" if always_save else None)

    pipeline = Pipeline(job.config)
    plan = plan_run(
        [job],
        pipeline.options.cache_folder,
        systems_of=lambda _: [PROCESSED],
        dataset_of=lambda selection: selection.given(mixtures, _ORIGIN),
        checks=[SwapCheck()],
        recorded_keys=KEYS,
    )
    finished = pipeline.run(plan)
    finished.run.meta["notes"] += _unused_references(clean, mixtures)
    results = Results(finished, pipeline.options, command)
    if folder:
        results.save(folder.path())
    return results


def _unused_references(clean: Path, mixtures: list[Mixture]) -> list[str]:
    references = audio_files(clean) if clean.is_dir() else []
    used = {mixture.audio.path.resolve() for mixture in mixtures if isinstance(mixture.audio, Clip)}
    unused = [path.name for path in references if path.resolve() not in used]
    if not unused:
        return []
    return [
        f"{len(unused)} of {len(references)} clean files have no processed file and are in no "
        f"mean, such as {unused[0]}."
    ]
