"""What a command prints of a finished run, and the exit status that the run deserves."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bench.api.results import Results


def show(results: Results) -> None:
    from bench import report  # It imports pandas, for which the workers need not wait.
    from bench.report import made_worse

    report.show(results.analysis)
    if results.folder:
        if (worse := results.folder / made_worse.FILE).exists() and len(results.made_worse):
            print(f"The utterances that each system made worse are in {worse}")
        print(f"Results are in {results.folder}")


def status(problems: list[str], *results: Results) -> int:
    """What could not be trained has failed on every row too, and is named once."""
    failures = [text for each in results for text in each.total_failures]
    reasons = {problem.rpartition(": ")[2] for problem in problems}
    problems = problems + [text for text in failures if text.rpartition(": ")[2] not in reasons]
    for problem in problems:
        print(f"error: {problem}", file=sys.stderr)
    return 1 if problems else 0
