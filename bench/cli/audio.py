"""The commands that write audio: `enhance`, `mix` and `export`."""

import sys

import bench
from bench.config.arguments import Arguments

ENHANCE_USAGE = "python -m bench enhance IN OUT [--overwrite] [denoiser=NAME ...]"
EXPORT_USAGE = "python -m bench export RUN OUT [COLUMN=VALUE ...] [worse=true] [top=N] [--trust]"
MIX_USAGE = "python -m bench mix OUT [corpus=NAME ...]"


def enhance(words: list[str]) -> int:
    arguments = Arguments.with_paths(words, 2, flags=["--overwrite"])
    source, target = arguments.expect(ENHANCE_USAGE, 2)
    overwrite = "--overwrite" in arguments.flags
    done = bench.enhance(source, target, *arguments.settings, overwrite=overwrite)
    for note in done.notes:
        print(note, file=sys.stderr)
    for path, reason in done.failures.items():
        print(f"error: {path}: {reason}", file=sys.stderr)
    total = len(done.written) + len(done.failures)
    print(f"Wrote {len(done.written)} of {total} to {target} with {done.denoiser}")
    return 1 if done.failures else 0


def mix(words: list[str]) -> int:
    arguments = Arguments.parse(words)
    [folder] = arguments.expect(MIX_USAGE, 1)
    count = len(bench.mix(folder, *arguments.settings))
    print(f"Wrote {count} mixtures to {folder / 'noisy'}, listed in {folder / 'mixtures.csv'}")
    print("Process them, keep their names, and score them with denoiser=folder denoiser.root=DIR")
    return 0


def export(words: list[str]) -> int:
    arguments = Arguments.parse(words, flags=["--trust"])
    run, folder = arguments.expect(EXPORT_USAGE, 2)
    done = bench.export(run, folder, *arguments.settings, trust="--trust" in arguments.flags)
    for line in (*done.notes, *(f"error: {failure}" for failure in done.failures)):
        print(line, file=sys.stderr)
    count = int((done.rows["audio"] != "").sum())
    print(
        f"Wrote the audio of {count} of {len(done.rows)} rows, listed in {folder / 'exported.csv'}"
    )
    return 1 if done.failures else 0
