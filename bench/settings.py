"""From plain configuration to checked objects."""

import dataclasses
import inspect
from annotationlib import Format
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from types import NoneType
from typing import TYPE_CHECKING, Any, Literal, Union, get_args, get_origin, get_type_hints

from bench.errors import BenchError, describe
from recognizer.errors import RecognizerError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Config = Mapping[str, Any]
#: With this key, the user vouches that code of theirs gives the same results while its value stays.
CACHE_VERSION = "cache_version"
#: Holds a note for the run, if a stored file had to be brought up to date.
MIGRATED = "migrated"
#: Keys of a configuration file that describe it, and are not parameters.
DESCRIPTIVE = (
    *("_target_", "name", "about", "licence", "search", MIGRATED),
    *("default_limit", "default_folds", "default_metrics", "default_sample_rate", CACHE_VERSION),
)
LABEL, MIX_BACK, NORMALISER = "label", "mix_back", "normaliser"
SAMPLE_RATE, NO_DISTORTION = "sample_rate", "none"
#: Also the column of a run that pools several seeds. Early runs have it among their swept keys.
SEED = "seed"
#: Keys that any denoiser or recognizer takes, with their defaults. The harness applies them.
COMMON_KEYS: dict[str, dict[str, Any]] = {
    "denoiser": {LABEL: None, MIX_BACK: 0, SAMPLE_RATE: None},
    "recognizer": {NORMALISER: "auto"},
}

_KINDS = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}


@dataclasses.dataclass(frozen=True)
class Job:
    """One point of a sweep: the resolved configuration, and its values of the swept keys."""

    config: Config
    swept: dict[str, Any]
    #: Whether the user chose the metrics, in place of taking the default ones.
    names_metrics: bool = False
    #: The swept key for whose value the denoiser's label stands, if one does.
    labelled_key: str | None = None


def locate(name: str, where: str) -> Any:
    """The object behind a dotted name."""
    try:
        return resolve_name(name)
    except (Exception, SystemExit) as error:  # importing runs the user's code
        raise BenchError(f"{where}: cannot load {name}: {describe(error)}") from error


def signature(function: Any) -> inspect.Signature:
    """Its annotations are not evaluated, as they may name what only a type checker imports."""
    return inspect.signature(function, annotation_format=Format.STRING)


def check_signature(function: Any, name: str, options: Config, first: str = "noisy") -> None:
    """Raise unless a user's function can be called with audio, its rate and these options."""
    try:
        with suppress(ValueError):  # Compiled functions may have no signature.
            signature(function).bind(first, "sample_rate", **options)
    except TypeError as error:
        call = ", ".join([first, "sample_rate", *(f"{option}=..." for option in options)])
        raise BenchError(f"cannot call {name}({call}): {error}") from error


def parameters(config: Config, group: str = "") -> dict[str, Any]:
    """The keys that set something. With `group`, only those that the class itself is given."""
    others = {*DESCRIPTIVE, *COMMON_KEYS.get(group, ())}
    return {key: value for key, value in config.items() if key not in others}


def is_first_best(config: Config) -> bool:
    """Whether a stored denoiser is the `best` that trained in each run, and had no weights."""
    return (
        config.get("_target_") == "denoisers.best.Best"
        and "weights" not in config
        and "width" in config
    )


def common_key(config: Config, group: str, key: str, hint: Any) -> Any:
    """The value of one of the `COMMON_KEYS`, checked against its type."""
    return _coerce(config.get(key, COMMON_KEYS[group][key]), hint, f"{group}.{key}")


def build(config: Config, group: str) -> Any:
    """Call the class that `_target_` names, with the other keys as its arguments."""
    where = group if "." in group else f"{group}={config.get('name')}"
    if "_target_" not in config:
        raise BenchError(f"{where}: its file needs a _target_, the dotted name of a class")
    cls = locate(config["_target_"], where)
    values = parameters(config, group)
    for key in COMMON_KEYS.get(group, ()):
        if key in config and key in signature(cls).parameters:
            if key != SAMPLE_RATE:  # To a class, that one can mean nothing else.
                raise BenchError(f"{where}: every {group} has the key {key}, so rename your own")
            values[key] = config[key]
    return construct(cls, values, f"{group}.", where)


def construct(cls: Any, values: Config, prefix: str, where: str = "") -> Any:
    """`cls(**values)`. A dataclass's values are first checked against its annotations."""
    hints = get_type_hints(cls, format=Format.FORWARDREF) if dataclasses.is_dataclass(cls) else {}
    checked = {key: _coerce(value, hints.get(key), prefix + key) for key, value in values.items()}
    try:
        signature(cls).bind(**checked)
        return cls(**checked)
    except (TypeError, ValueError, BenchError, RecognizerError) as error:
        raise BenchError(f"{where}: {error}" if where else str(error)) from error
    except (Exception, SystemExit) as error:  # from a user's class
        raise BenchError(f"{where}: {describe(error)}") from error


def from_config[Settings: DataclassInstance](cls: type[Settings], config: Config) -> Settings:
    """A dataclass made of those top-level keys of a configuration that it has fields for."""
    names = [field.name for field in dataclasses.fields(cls)]
    made: Settings = construct(cls, {name: config[name] for name in names}, "")
    return made


def _coerce(value: Any, hint: Any, key: str) -> Any:
    origin, options = get_origin(hint), get_args(hint)
    if origin is Union and len(options) == 2 and options[1] is NoneType:
        return None if value is None else _coerce(value, options[0], key)
    if origin is Literal and value not in options:
        raise BenchError(f"{key}={value} is unknown; choose from {', '.join(map(str, options))}")
    if origin is tuple and options[-1] is Ellipsis:
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(_coerce(item, options[0], key) for item in items)
    if dataclasses.is_dataclass(hint) and isinstance(value, Mapping):
        return construct(hint, value, f"{key}.")
    if hint in (Path, *_KINDS) and value is None:
        raise BenchError(f"{key} needs a value: add {key}=...")
    if hint is Path:
        return Path(str(value)).expanduser().absolute()
    if hint is str and type(value) in (int, float):
        return str(value)
    if type(value) in (int, float) and (hint is float or (hint is int and value % 1 == 0)):
        return hint(value)
    if hint in _KINDS and type(value) is not hint:
        raise BenchError(f"{key} must be {_KINDS[hint]}, not {value!r}")
    return value
