"""`train`: weights for `best`, from a folder of clean speech and a folder of noise."""

import io
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from bench.audio import Clip, audio_files
from bench.config.arguments import Arguments, as_path
from bench.corpus.copies import without_copies
from bench.corpus.manifest import check
from bench.errors import BenchError
from bench.files import check_free, write_file
from bench.pipeline import progress
from denoisers.base import require
from denoisers.best.examples import RATE, SHORTEST_S, Examples, joined

#: A folder is held in memory, at 115 MB an hour, and twice while it is read.
MOST_HOURS = 40


@dataclass(frozen=True)
class _Options:
    steps: int = 28_000
    seed: int = 0

    def __post_init__(self) -> None:
        require(self, "steps", 1, 10_000_000)
        require(self, "seed", 0, 2**32 - 1)


def train(speech: str | Path, noise: str | Path, out: str | Path, *overrides: str) -> Path:
    """Write a new .npz file for `denoiser.weights`. The overrides are "steps=N" and "seed=N".

    >>> train("speech", "noises", "mine.npz", "steps=3000")  # doctest: +SKIP
    """
    options, out = Arguments.of_call("train", overrides).options(_Options), as_path("out", out)
    if out.exists():
        raise BenchError(f"{out} exists: name a new file for the weights")
    if out.suffix != ".npz":
        raise BenchError(f"{out}: the name of the weights must end in .npz")
    check_free(out)
    if not find_spec("torch"):
        raise BenchError('train needs the train extra: pip install -e ".[train]"')
    folders = _clips(as_path("speech", speech)), _clips(as_path("noise", noise))
    if shared := {clip.digest for clip in folders[0]} & {clip.digest for clip in folders[1]}:
        raise BenchError(f"{speech} and {noise} share recordings ({len(shared)}): keep them apart")
    speech_audio, noise_audio = (joined(clip.read(RATE) for clip in clips) for clips in folders)

    from denoisers.best.training import trained_weights

    with progress.showing() as bar:
        bar.stage("Training", options.steps)
        examples = Examples(speech_audio, noise_audio, options.seed)
        weights = trained_weights(examples, options.steps, options.seed, after_step=bar.advance)
    if not all(np.isfinite(each).all() for each in weights.values()):
        raise BenchError("the training diverged: try another seed")
    while out.exists():  # It has come during the hours of training, and neither may be lost.
        out = out.with_stem(f"{out.stem}_new")
    content = io.BytesIO()
    np.savez(content, **weights)
    write_file(out, content.getvalue())
    return out


def _clips(folder: Path) -> list[Clip]:
    """Each is read here once, so that a bad file or too many are found before the long work."""
    clips, seconds = [Clip(path) for path in without_copies(audio_files(folder))], 0.0
    for clip in clips:
        with suppress(BenchError):  # `check` names all such files together.
            seconds += clip.duration_s
        if seconds > 3600 * MOST_HOURS:
            raise BenchError(f"{folder} is over the limit of {MOST_HOURS} hours")
    check(clips)
    if seconds < SHORTEST_S:
        raise BenchError(f"{folder} holds {seconds:.1f} s, and training needs {SHORTEST_S} or more")
    return clips
