"""A run in shares, each made by a job of its own, which hands its rows back in a shared folder."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from bench.errors import BenchError
from bench.files import write_file
from bench.fingerprint import fingerprint
from bench.pipeline.outputs import OutputFacts
from bench.pipeline.plan import Plan
from bench.pipeline.rows import Outcome, Row


class Stopped(BenchError):
    """Another job has failed, or the command that waits for this one has ended."""


@dataclass(frozen=True)
class Shards:
    folder: Path
    count: int

    def rows(self, plan: Plan, shard: int) -> list[Row]:
        """The rows of every n-th mixture."""
        places: dict[str, int] = {}
        return [
            row
            for row in plan.rows
            if places.setdefault(row.mixture.digest, len(places)) % self.count == shard
        ]

    def hand_in(self, shard: int, rows: list[Row], problems: list[str], notes: list[str]) -> None:
        outcomes = [asdict(row.outcome) for row in rows]
        content = {"work": _work(rows), "outcomes": outcomes, "problems": problems, "notes": notes}
        write_file(self._file(shard), json.dumps(content))

    def gather(self, plan: Plan) -> tuple[list[str], list[str]]:
        """Give each row the outcome that its job found. Returns the jobs' problems and notes."""
        problems, notes = [], []
        for shard in range(self.count):
            if not self._file(shard).exists():
                raise self.failure()
            rows, content = self.rows(plan, shard), json.loads(self._file(shard).read_bytes())
            if content["work"] != _work(rows):
                raise BenchError(
                    f"job {shard} saw other code, libraries or audio than this process, and may "
                    "have given other scores: use the same environment on every node"
                )
            for row, found in zip(rows, content["outcomes"], strict=True):
                output = found["output"] and OutputFacts(**found["output"])
                row.key = row.model.output_key(row.mixture)
                row.outcome = Outcome(**found | {"output": output})
            problems += content["problems"]
            notes += content["notes"]
        return list(dict.fromkeys(problems)), notes

    def stop(self, reason: str) -> None:
        """Tell all jobs to end, also those that have not begun. The first reason is kept."""
        if not self._stop_file.exists():
            write_file(self._stop_file, reason)

    def raise_if_stopped(self) -> None:
        if self._stop_file.exists():
            raise Stopped

    def failure(self) -> BenchError:
        self.stop("the launcher or one of its jobs failed")
        return BenchError(
            f"{self._stop_file.read_text('utf-8')}. The other jobs were stopped, and their logs "
            f"are in {self.folder}. Finished work is cached: the same command resumes"
        )

    @property
    def _stop_file(self) -> Path:
        return self.folder / "stop.txt"

    def _file(self, shard: int) -> Path:
        return self.folder / f"rows_{shard}.json"


def _work(rows: list[Row]) -> str:
    """A hash of all the code, settings and audio behind the rows."""
    return fingerprint(
        [(row.protocol.cache.salt, row.model, row.mixture, row.protocol.scorers) for row in rows]
    )
