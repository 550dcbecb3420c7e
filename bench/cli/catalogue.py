"""`python -m bench list`: what can be chosen."""

from bench.config.arguments import Arguments
from bench.config.catalogue import read_yaml

HEADINGS = {
    "denoiser": "denoiser=NAME",
    "corpus": "corpus=NAME",
    "noise": "noise=NAME",
    "distortion": "distortions=[none,NAME,NAME+NAME,...]",
    "recognizer": "recognizer=NAME",
    "metric": "metrics=[NAME,...]",
    "experiment": "experiment=NAME",
}


def main(words: list[str]) -> int:
    arguments = Arguments.parse(words)
    arguments.expect("python -m bench list [--config-dir DIR]", 0)
    for group, heading in HEADINGS.items():
        print(heading)
        for name, path in arguments.catalogue.choices(group).items():
            print(f"  {name:18}{read_yaml(path).get('about', '')}")
    return 0
