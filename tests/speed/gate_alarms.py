"""How often the gate fails a denoiser that was only retrained, with another seed.

    python tests/speed/gate_alarms.py corpus=fsdd corpus.root=DIR noise=folder noise.root=DIR

Every ordered pair of ten seeds is a baseline and a run, on the same mixtures.
"""

import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path

import bench
from bench import gate, store
from bench.report.regressions import headline
from denoisers.exemplar import Exemplar
from denoisers.sparse_nmf import Ond

SEEDS = range(10)


def reseeded(method):
    """`seed` would also move the noise, and so make another test."""

    @dataclass(frozen=True, kw_only=True)
    class Reseeded(method):
        training_seed: int = 0

        def fit(self, training):
            return super().fit(replace(training, seed=self.training_seed))

    return Reseeded


ond, dynamic_exemplar = map(reseeded, (Ond, Exemplar))


def of_seed(run, seed):
    rows = run.rows[run.rows["denoiser.training_seed"].fillna(seed) == seed]
    rows = rows.assign(system=rows["denoiser"]).drop(columns="denoiser.training_seed")
    return store.Run(rows, run.meta | {"swept": []})


def main(overrides):
    sys.path.append(str(Path(__file__).parent))
    for name in "ond", "dynamic_exemplar":
        own = [f"denoiser={name}", f"denoiser._target_={Path(__file__).stem}.{name}"]
        own += [f"+denoiser.training_seed=range({len(SEEDS)})", "denoiser.cache_version=1"]
        with tempfile.TemporaryDirectory() as folder:
            bench.run(*own, *overrides, f"out={folder}")
            run = store.open_run(folder)
        results = [
            gate.compare(*pair) for pair in permutations([of_seed(run, s) for s in SEEDS], 2)
        ]
        headings = Counter(headline(result).partition(":")[0] for result in results)
        by_alarm = sum(any(alarm.fails for alarm in result.alarms) for result in results)
        print(f"{name}: {dict(headings)} of {len(results)}; {by_alarm} for ruin, level or delay")


if __name__ == "__main__":
    main(sys.argv[1:])
