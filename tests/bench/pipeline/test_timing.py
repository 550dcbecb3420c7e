"""A real-time factor holds the denoiser's own work, and nothing else that a process has to do."""

import sys
from types import ModuleType

import pytest

from bench.config.arguments import Arguments
from bench.config.sweep import jobs
from bench.pipeline import outputs, run
from bench.pipeline.plan import plan_run
from bench.pipeline.run import Pipeline
from bench.pipeline.workers import Workers

SMALL = ["limit=2", "snrs_db=[5]", "noise.types=[car]", "metrics=[segsnr]", "sample_rate=8000"]


def planned(*words):
    [job] = jobs(Arguments.parse([*words, *SMALL]))
    pipeline = Pipeline(job.config)
    return pipeline, plan_run([job], pipeline.options)


def test_a_call_that_loads_a_library_is_timed_again(monkeypatch):
    def timed(process, *arguments):
        seconds = 0.5 if "slow_to_load" in sys.modules else 3
        monkeypatch.setitem(sys.modules, "slow_to_load", ModuleType("slow_to_load"))
        return process(*arguments), seconds

    row = planned("denoiser=ss")[1].rows[-1]
    monkeypatch.setattr(outputs, "timed", timed)
    output = outputs.read_and_denoise(row.model, row.mixture)
    assert output.real_time_factor == pytest.approx(0.5 * 8000 / len(output.audio))


@pytest.mark.parametrize(("denoiser", "trains"), [("ss", False), ("vadnd", True)])
def test_the_main_process_rests_while_a_denoiser_is_timed(denoiser, trains, monkeypatch, tmp_path):
    sent, chores, submit = [], [], Workers.submit

    def noting(workers, call):
        requests = getattr(call.args[0], "requests", [])
        sent.extend(request.source.system.label for request in requests)
        return submit(workers, call)

    monkeypatch.setattr(Workers, "submit", noting)
    monkeypatch.setattr(run, "import_module", lambda name: chores.append(denoiser in sent))
    cheap = ["denoiser.n_bases=5", "denoiser.training_frames=100"] if trains else []
    pipeline, plan = planned(f"denoiser={denoiser}", *cheap, f"cache={tmp_path}")
    pipeline.run(plan)
    assert denoiser in sent
    assert chores == ([False] * 3 if trains else [])
