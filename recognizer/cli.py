"""python -m recognizer: features, train, decode and score.

Each command imports what it needs when it runs, so that none waits for another's libraries.
"""

import argparse
import sys
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

from recognizer.errors import RecognizerError, about
from recognizer.mlf import Label, read_transcripts, write_mlf
from recognizer.recipe import Recipe
from recognizer.scoring import align, count, format_confusions, format_results
from recognizer.text_files import TOKEN, parse_file

if TYPE_CHECKING:
    from recognizer.config import Config


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    args = _parser().parse_args(argv)
    try:
        args.run(args)
    except RecognizerError as error:
        _say(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _features(args: argparse.Namespace) -> None:
    """Turn audio into HTK parameter files, as HCopy does."""
    from recognizer.config import read_config
    from recognizer.parameters import write_parameters
    from recognizer.sources import load_features

    config = read_config(*args.config)
    paths = args.files + (parse_file(args.list, _parse_list) if args.list else [])
    if not paths or len(paths) % 2:
        raise RecognizerError("give IN OUT, or -S with a list of such pairs")
    sources, targets = paths[::2], paths[1::2]
    _check_outputs(targets, [*sources, *args.config])
    for source, target in zip(sources, targets, strict=True):
        parameters = load_features(source, config)
        if not len(parameters.values):
            raise RecognizerError(f"{source}: shorter than one window")
        write_parameters(
            target,
            parameters,
            compressed=config.compressed,
            checksum=config.checksum,
            little_endian=config.write_little_endian,
        )


def _train(args: argparse.Namespace) -> None:
    """Train whole-word models from a flat start, as HCompV, HERest and HHEd do."""
    from recognizer.mmf import write_mmf
    from recognizer.sources import find_sources, load_features
    from recognizer.training import train

    recipe = Recipe(**{field.name: getattr(args, field.name) for field in fields(Recipe)})
    config, transcripts = _recognition_config(args), read_transcripts(args.labels)
    sources = find_sources(args.audio, config)
    _check_outputs([args.out], [args.labels, *args.config, *sources.values()])
    if unlabelled := sources.keys() - transcripts.keys():
        raise RecognizerError(f"{args.labels}: no entry for {_some(unlabelled)}")
    if unheard := transcripts.keys() - sources.keys():
        _say(f"note: {args.audio} has no audio for {_some(unheard)}")
    passes = iter(range(1, sum(recipe.passes) + 1))
    trained = train(
        [load_features(path, config).values for path in sources.values()],
        [transcripts[name] for name in sources],
        recipe,
        kind=config.features.kind,
        names=list(sources.values()),
        on_pass=lambda fit: _say(f"pass {next(passes)}: log likelihood {fit:.3f} per frame"),
    )
    write_mmf(args.out, trained.models)
    print(
        f"{args.out}: {len(trained.models.hmms)} models from "
        f"{len(sources) - trained.skipped} strings; {trained.skipped} skipped as too short"
    )


def _decode(args: argparse.Namespace) -> None:
    """Recognize every file in a folder, as HVite does."""
    from recognizer.decoding import Decoder
    from recognizer.mmf import read_mmf
    from recognizer.sources import find_sources, load_features

    config, models = _recognition_config(args), read_mmf(*args.model)
    if models.kind not in ("USER", config.features.kind):
        raise RecognizerError(
            f"the models are for {models.kind}, but TARGETKIND is {config.features.kind}"
        )
    sources = find_sources(args.audio, config)
    _check_outputs([args.out], [*args.model, *args.config, *sources.values()])
    decoder, results = Decoder(models, args.insertion_penalty), {}
    for name, path in sources.items():
        parameters = load_features(path, config)
        ticks = parameters.period_ticks
        with about(path):
            results[name] = [
                Label(x.word, x.start_frame * ticks, x.end_frame * ticks, x.score)
                for x in decoder.segments(parameters.values)
            ]
    write_mlf(args.out, results)
    if empty := [name for name, labels in results.items() if not labels]:
        _say(f"note: too short for any word, so left empty: {_some(empty)}")


def _score(args: argparse.Namespace) -> None:
    """Count word errors as HResults does, ignoring sil and sp."""
    references, hypotheses = read_transcripts(args.reference), read_transcripts(args.hypothesis)
    if unknown := hypotheses.keys() - references.keys():
        raise RecognizerError(f"{args.reference}: no entry for {_some(unknown)}")
    if missing := references.keys() - hypotheses.keys():
        _say(f"note: no hypothesis, so counted as deletions: {_some(missing)}")
    pairs = [(words, hypotheses.get(name, ())) for name, words in references.items()]
    with about(args.reference):
        print(format_results([count(*pair) for pair in pairs]))
    if args.confusions:
        print(format_confusions(words for pair in pairs for words in align(*pair)))


def _recognition_config(args: argparse.Namespace) -> Config:
    """The -C settings, with digital silence given an energy that models can score."""
    from recognizer.config import read_config

    config = read_config(*args.config)
    return replace(config, features=replace(config.features, min_log_energy=0.0))


def _parse_list(text: str) -> list[Path]:
    paths: list[Path] = []
    for number, line in enumerate(text.split("\n"), 1):
        tokens = TOKEN.findall(line)
        if len(tokens) not in (0, 2):
            raise RecognizerError(f"line {number}: expected IN OUT; quote a path that has spaces")
        paths += (Path(token.strip("\"'")) for token in tokens)
    return paths


def _check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse, before the work starts, to write over an input or another output."""
    taken = {path.resolve() for path in inputs}
    for path in outputs:
        if path.is_dir():
            raise RecognizerError(f"{path}: a folder, where a file name is needed")
        if (resolved := path.resolve()) in taken:
            raise RecognizerError(f"{path}: already an input or an output, which would be lost")
        taken.add(resolved)


def _some(names: Iterable[str]) -> str:
    ordered = sorted(names)
    return ", ".join(ordered[:3]) + (f" and {len(ordered) - 3} more" if ordered[3:] else "")


def _say(message: str) -> None:
    print(message, file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m recognizer", description="A whole-word recognizer that stands in for HTK."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    runs = _features, _train, _decode, _score
    features, train, decode, score = parsers = [
        commands.add_parser(run.__name__[1:], help=run.__doc__, description=run.__doc__)
        for run in runs
    ]
    for command, run in zip(parsers, runs, strict=True):
        command.set_defaults(run=run)

    def path(command: argparse.ArgumentParser, flag: str, metavar: str, text: str) -> None:
        action = "append" if flag in ("-C", "--model") else "store"
        dest = "config" if flag == "-C" else None
        command.add_argument(
            flag, dest=dest, action=action, type=Path, required=True, metavar=metavar, help=text
        )

    for command in features, train, decode:
        path(command, "-C", "CONF", "HCopy configuration; may be repeated")
    for command in train, decode:
        path(command, "--audio", "DIR", "audio or parameter files, in and below this folder")
    features.add_argument("files", nargs="*", type=Path, metavar="IN OUT")
    features.add_argument("-S", dest="list", type=Path, help="a file with IN OUT on each line")
    path(train, "--labels", "MLF", "the words of each file")
    path(train, "--out", "MMF", "where to write the models")
    recipe = train.add_argument_group("topology and schedule (the defaults are AURORA-2's)")
    for field in fields(Recipe):
        default, flag = getattr(Recipe, field.name), "--" + field.name.replace("_", "-")
        several = isinstance(default, tuple)
        recipe.add_argument(
            flag,
            type=int if several else type(default),
            nargs="*" if several else None,
            default=default,
            metavar="N",
            help=" ".join(map(str, default)) if several else str(default),
        )
    path(decode, "--model", "MMF", "the models; may be repeated, macros first")
    path(decode, "--out", "MLF", "where to write the words, with times and scores")
    decode.add_argument(
        "-p",
        "--insertion-penalty",
        type=float,
        default=0.0,
        metavar="P",
        help="log probability added per word; below 0 gives fewer words",
    )
    score.add_argument("reference", type=Path, metavar="REF.mlf")
    score.add_argument("hypothesis", type=Path, metavar="HYP.mlf")
    score.add_argument("-p", "--confusions", action="store_true", help="add a confusion matrix")
    return parser
