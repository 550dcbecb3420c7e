"""`python -m bench`, with the CPU time of its denoisers and scorers written to spent.txt.

That is their training and their calls, with the imports that they make there.
"""

import sys
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

from bench import cli
from bench.pipeline.fitting import Model, fitted
from bench.pipeline.workers import Workers

_submit = Workers.submit


def in_worker(call):
    from bench.pipeline import measuring, outputs, tasks

    spent = []

    def metered(job, function, *arguments):
        started = time.process_time()
        result = function(*arguments)
        spent.append(f"{job} {time.process_time() - started}\n")
        return result

    def metered_fitted(learner):
        job = "denoisers" if isinstance(learner, Model) else "scorers"
        return partial(metered, job, metered(job, fitted, learner))

    measuring.fitted = outputs.fitted = tasks.fitted = metered_fitted
    result = call()
    with Path("spent.txt").open("a") as file:
        file.write("".join(spent))
    return result


def submit(workers, call):
    import metered  # Workers cannot find a function of __main__.

    return _submit(workers, partial(metered.in_worker, call))


if __name__ == "__main__":
    with patch.object(Workers, "submit", submit):
        sys.exit(cli.main())
