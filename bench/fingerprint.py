"""Hashes of values and of source code: what cache keys and data fingerprints are made of."""

import ast
import dataclasses
import hashlib
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

import numpy as np

from bench.errors import CacheError

_OURS = ("bench", "denoisers", "recognizer")
#: Libraries that take part in every result.
_NUMERIC = ("numpy", "scipy", "librosa", "numba", "soxr")

#: Each local module's file and the hash of its text.
Sources = dict[str, tuple[Path, str]]
_expected: Sources = {}
_imported: dict[str, str] = {}


def fingerprint(*values: object) -> str:
    """A hash of plain data, arrays and dataclasses. An object with a `digest` stands for that."""
    hashed = hashlib.sha256()
    for part in _parts(values):
        hashed.update(part.encode() + b"\0" if isinstance(part, str) else part)
    return hashed.hexdigest()[:32]


def _parts(value: object) -> Iterator[str | memoryview]:
    if value is None or isinstance(value, str | bool | Path):
        yield repr(value)
    elif isinstance(value, int | float | np.number):
        yield repr(int(value) if float(value).is_integer() else float(value))
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}"
        yield np.ascontiguousarray(value).data
    elif isinstance(value, tuple | list):
        yield f"[{len(value)}"
        for item in value:
            yield from _parts(item)
    elif isinstance(value, Mapping):
        yield from _parts(sorted(value.items()))
    elif hasattr(type(value), "digest"):
        yield value.digest  # type: ignore[attr-defined]
    elif dataclasses.is_dataclass(value):
        yield type(value).__qualname__
        yield from _parts({f.name: getattr(value, f.name) for f in dataclasses.fields(value)})
    else:
        raise TypeError(f"cannot fingerprint a {type(value).__name__}")


def seeded(*values: object) -> np.random.Generator:
    """A generator that depends on these values alone, and not on the order of work."""
    return np.random.default_rng(int(fingerprint(*values), 16))


@cache
def code_fingerprint(name: str) -> str:
    """A hash of the module behind a dotted name, and of all the local code that it imports.

    Installed libraries count by their version.
    """
    libraries, sources = _dependencies([name])
    hashes = {module: digest for module, (_, digest) in sources.items()}
    return fingerprint(libraries | _numeric_versions(), hashes)


def _dependencies(names: Iterable[str]) -> tuple[dict[str, str], Sources]:
    libraries: dict[str, str] = {}
    sources: Sources = {}
    pending = list(names)
    while pending:
        for module, path in _modules(pending.pop()):
            top = module.partition(".")[0]
            if module in sources or top in sys.stdlib_module_names:
                continue
            if top not in _OURS and {"site-packages", "dist-packages"} & set(path.parts):
                libraries[top] = version(top)
            elif module != "bench":  # its lazy exports would bring in everything
                digest, imports = _read_source(module, path)
                sources[module] = _expected.get(module, (path, digest))
                pending += imports
    return libraries, sources


def sources_of(names: Iterable[str]) -> Sources:
    """The local code behind these dotted names, as this process's keys have it."""
    return _dependencies(names)[1]


def expect_sources(sources: Sources) -> None:
    """In a worker: the code that the run's keys stand for."""
    _expected.update(sources)


def check_sources() -> None:
    """Raise if this worker imported other code than the keys stand for.

    An edit after the import does no harm, so each module is read only when it is first seen.
    """
    for module, (path, digest) in _expected.items():
        if module not in _imported and (file := getattr(sys.modules.get(module), "__file__", None)):
            _imported[module] = file_digest(Path(file))
        if _imported.get(module, digest) != digest:
            raise CacheError(
                f"{path} changed during the run. Nothing was kept from the changed code: "
                "run the command again, after restarting any Dask workers"
            )


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def forget_sources() -> None:
    """Read the code afresh: in a notebook, it may have been edited since the last run."""
    PathFinder.invalidate_caches()
    for remembered in (code_fingerprint, _modules, _read_source, version, _distributions):
        remembered.cache_clear()


@cache
def version(library: str) -> str:
    """Version of the distribution that provides an importable name."""
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return " ".join(map(metadata.version, _distributions().get(library, [])))


@cache
def _numeric_versions() -> dict[str, str]:
    """Never forgotten: these stay loaded in the process that workers are forked from."""
    return {library: version(library) for library in _NUMERIC}


_distributions = cache(metadata.packages_distributions)


def _find_top(name: str) -> ModuleSpec | None:
    """Editable installs are found by finders of their own, not on the path."""
    specs = (finder.find_spec(name, None) for finder in sys.meta_path)
    return PathFinder.find_spec(name) or next(filter(None, specs), None)


@cache
def _modules(name: str) -> list[tuple[str, Path]]:
    """The files that importing a dotted name would run, found without running them."""
    parts = name.replace(":", ".").split(".")
    search = [str(Path(__file__).parents[1])] if parts[0] in _OURS else None
    found = []
    for depth, part in enumerate(parts, 1):
        spec = _find_top(part) if search is None else PathFinder.find_spec(part, search)
        if spec is None:
            break
        if spec.has_location and spec.origin:
            found.append((".".join(parts[:depth]), Path(spec.origin)))
        search = list(spec.submodule_search_locations or [])
    return found


@cache
def _read_source(module: str, path: Path) -> tuple[str, list[str]]:
    source = path.read_bytes()
    package = module.split(".") if path.stem == "__init__" else module.split(".")[:-1]
    imports = []
    for node in ast.walk(ast.parse(source if path.suffix == ".py" else "")):
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else []
            base += [node.module] if node.module else []
            imports += [".".join([*base, alias.name]) for alias in node.names]
    return hashlib.sha256(source).hexdigest(), imports
