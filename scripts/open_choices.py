"""Whether a claim's verdict survives the choices that its paper leaves open.

    python scripts/open_choices.py RUN KEY=VALUE ...

RUN is an experiment's folder, and the keys name its data. The experiment is run again on the
development split, as it is and with each other choice. A Markdown line is printed for each claim
that RUN found contradicted or mixed.
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import bench
from bench.papers.record import Record

SUBTRACTION = {
    "plain power subtraction": ["denoiser.oversubtraction=1"],
    "magnitude subtraction": ["denoiser.oversubtraction=1", "denoiser.domain=magnitude"],
}
READING = {"equation 4's exponents on the multiplier": ["denoiser.update=multiplier"]}
NMF_STEPS = {"30 NMF steps": ["denoiser.steps=30"]}
PLCA_STEPS = {"6 PLCA steps": ["denoiser.steps=6"]}
CHOICES = {
    "nmf_parameters": READING | NMF_STEPS,
    "nmf_fig3": {"5 NMF steps": ["denoiser.steps=5"]} | NMF_STEPS,
    "nmf_fig4": SUBTRACTION | READING | NMF_STEPS,
    "nmf_table1": SUBTRACTION | READING | NMF_STEPS,
    "exemplar_fig2": PLCA_STEPS,
    "exemplar_fig3": PLCA_STEPS,
    "exemplar_fig4": PLCA_STEPS,
}
AGAINST = ("contradicted", "mixed")


def verdicts(experiment: str, overrides: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        bench.run(f"experiment={experiment}", *overrides, "split=dev", f"out={folder}")
        return [claim["verdict"] for claim in Record.open(Path(folder)).claims]


def survival(by_choice: dict[str, str]) -> str:
    """Such as "Does not survive: contradicted with our choices; reproduced with 6 PLCA steps"."""
    choices = defaultdict(list)
    for choice, verdict in by_choice.items():
        choices[verdict].append(choice)
    if set(choices) <= set(AGAINST):
        answer = "Survives"
    else:
        answer = "Does not survive" if "reproduced" in choices else "Not shown to survive"
    found = "; ".join(f"{verdict} with {', '.join(own)}" for verdict, own in choices.items())
    return f"{answer}: {found}"


def main(folder: Path, overrides: list[str]) -> None:
    record = Record.open(folder)
    against = [claim for claim in record.claims if claim["verdict"] in AGAINST]
    if not against:
        return
    choices = {"our choices": [], **CHOICES[record.name]}
    found = {name: verdicts(record.name, [*overrides, *own]) for name, own in choices.items()}
    for claim in against:
        by_choice = {name: each[claim["claim"] - 1] for name, each in found.items()}
        where = f"{record.name} {claim['claim']} | {record.corpus} | {claim['verdict']}"
        print(f"| {where} | {survival(by_choice)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
