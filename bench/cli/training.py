"""The command `train`."""

import shlex

import bench
from bench.config.arguments import Arguments

USAGE = "python -m bench train SPEECH NOISE OUT.npz [steps=N] [seed=N]"


def main(words: list[str]) -> int:
    arguments = Arguments.with_paths(words, 3)
    speech, noise, out = arguments.expect(USAGE, 3)
    written = bench.train(speech, noise, out, *arguments.settings)
    print(f"Use the result with: denoiser=best {shlex.quote(f'denoiser.weights={written}')}")
    return 0
