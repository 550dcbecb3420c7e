"""The command `score`."""

import bench
from bench.cli.printing import show, status
from bench.config.arguments import Arguments

USAGE = "python -m bench score [CLEAN] PROCESSED [metrics=[...]] [transcripts=FILE] [out=DIR]"


def main(words: list[str]) -> int:
    arguments = Arguments.parse(words)
    *clean, processed = arguments.expect(USAGE, 1 if len(arguments.paths) == 1 else 2)
    results = bench.score(
        clean[0] if clean else None, processed, *arguments.settings, always_save=True
    )
    show(results)
    return status(results.problems, results)
