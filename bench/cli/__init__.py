"""The command line. Each verb's module is imported only when it is used."""

import atexit
import gc
import io
import sys
from pathlib import Path
from pkgutil import resolve_name

from bench.errors import BenchError, CacheError, is_full_disk
from bench.pipeline import fork_server
from bench.pipeline.fork_server import FOR_DENOISING, FOR_SCORING

USAGE = """\
Benchmark speech denoisers. `denoise-bench` is the same as `python -m bench`.
  python -m bench [KEY=VALUE ...]          denoise, score and write a run's folder
  python -m bench experiment=NAME          a paper's figure or table; experiment=papers for all
  python -m bench score [CLEAN] PROCESSED  score files or folders, with or without references
  python -m bench enhance IN OUT           denoise a file or a folder
  python -m bench mix OUT                  write the test mixtures as audio
  python -m bench export RUN OUT ...       write the audio of chosen rows, as with worse=true
  python -m bench report RUN... [out=DIR]  a dashboard over runs; one run is rebuilt in place
  python -m bench papers RUN... [out=DIR]  one report over experiments: figures and claims
  python -m bench table|figure RUN ...     one for a paper: scores=[...] or score=NAME, out=FILE
  python -m bench compare BASELINE RUN     exit 0 fine, 1 regression, 2 not comparable
  python -m bench accept RUN BASELINE      keep a run as the baseline
  python -m bench tune OUT denoiser=NAME   search its parameters on the development split
  python -m bench train SPEECH NOISE FILE  train `best` on two folders, for denoiser.weights=FILE
  python -m bench cache [clear]            show the cache's size, or empty it
  python -m bench list                     denoisers, corpora, noises, metrics, experiments

Keys (commas sweep any of them into one table)
  denoiser=ss,ond,vadnd                    denoiser.alpha_h=0,0.5,1  race=pesq_raw
  corpus=fsdd corpus.root=DIR              noise=folder noise.root=DIR
  snrs_db=[0,5]  distortions=[none,opus]   metrics=[pesq,segsnr,stoi,wer]  limit=20  seed=0
  corpus=kaldi  recognizer=whisper         workers=2  split=dev  out=DIR  cache=DIR
  --cfg             print the resolved configuration, with every key, and stop
  --config-dir DIR  also look for your own denoiser/NAME.yaml, corpus/NAME.yaml, ... there
"""

RESUMES = "Finished work is cached: the same command resumes."

VERBS = {
    "score": "bench.cli.score:main",
    "enhance": "bench.cli.audio:enhance",
    "mix": "bench.cli.audio:mix",
    "export": "bench.cli.audio:export",
    "report": "bench.cli.reports:report",
    "papers": "bench.cli.reports:papers",
    "table": "bench.cli.reports:table",
    "figure": "bench.cli.reports:figure",
    "compare": "bench.cli.gate:compare",
    "accept": "bench.cli.gate:accept",
    "cache": "bench.cli.cache:main",
    "tune": "bench.cli.runs:tune",
    "train": "bench.cli.training:main",
    "list": "bench.cli.catalogue:main",
}


def main(arguments: list[str] | None = None) -> int:
    """Exit status: 0 done, 1 done but not all is well, 2 bad input, 130 interrupted."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):  # A file's name need not be UTF-8.
        sys.stdout.reconfigure(errors="backslashreplace")
    if {"-h", "--help"} & set(arguments) or arguments == ["help"]:
        print(USAGE, end="")
        return 0
    # A console script, unlike `python -m`, would not find the user's modules here.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    # Python would search the libraries' objects for garbage as they load, and again at the exit.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    verb = arguments[0] if arguments and arguments[0] in VERBS else None
    cached, has_workers = verb in (None, "tune"), verb in (None, "tune", "score", "enhance")
    try:
        if has_workers and "--cfg" not in arguments:
            only_denoises = verb == "enhance"
            fork_server.start(FOR_DENOISING if only_denoises else FOR_SCORING)
            atexit.register(fork_server.stop)
        if verb:
            return int(resolve_name(VERBS[verb])(arguments[1:]))
        return int(resolve_name("bench.cli.runs:benchmark")(arguments))
    except (BenchError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        if cached and is_full_disk(error) and not isinstance(error, CacheError):
            print(f"Free some space. {RESUMES}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print(f"\nInterrupted. {RESUMES}" if cached else "\nInterrupted.", file=sys.stderr)
        return 130
