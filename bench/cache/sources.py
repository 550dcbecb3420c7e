"""Hashes of source code, so that an edit to any code behind a result renews it."""

import ast
import hashlib
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module, metadata
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from bench.errors import BenchError, CacheError
from bench.fingerprint import file_digest, fingerprint

_OUR_PACKAGES = ("bench", "denoisers", "recognizer")
#: Libraries that take part in every result.
_NUMERIC = ("numpy", "scipy", "librosa", "numba", "soxr")
#: Searching all distributions for the one behind a name takes a third of a second.
_DISTRIBUTIONS = {"PIL": "pillow"}


@dataclass(frozen=True)
class SourceFile:
    """A local module: its file, the hash of its text, and the names that it imports."""

    path: Path
    digest: str
    imports: tuple[str, ...]


Sources = dict[str, SourceFile]
#: In a worker: the code that the run's keys stand for, and the hash of what it really imported.
_expected: Sources = {}
_imported: dict[str, str] = {}


@cache
def code_fingerprint(name: str) -> str:
    """A hash of the module behind a dotted name, and of all the local code that it imports.

    Installed libraries count by their version.
    """
    if not is_code(name) or _has_moved(name):
        raise BenchError(f"cannot load {name}: there is no such module")
    libraries, sources = _dependencies([name])
    hashes = {module: source.digest for module, source in sources.items()}
    return fingerprint(libraries | _numeric_versions(), hashes)


def is_code(name: str) -> bool:
    """Whether a dotted name leads to a module, or into one. Nothing is imported to find out."""
    parts = _parts(name)
    is_dotted = all(part.isidentifier() for part in parts)
    return is_dotted and (parts[0] in sys.stdlib_module_names or bool(_modules(name)))


def is_ours(name: str) -> bool:
    """Whether a dotted name lies in this project, whose code reads nothing but its arguments."""
    return _parts(name)[0] in _OUR_PACKAGES


def _has_moved(name: str) -> bool:
    """Whether a name of ours gets no further than a package that does not define the rest."""
    if not is_ours(name):
        return False
    module, path = _modules(name)[-1]
    rest = _parts(name)[len(_parts(module)) :]
    if not rest or path.stem != "__init__":
        return False
    return not hasattr(import_module(module), rest[0])


def sources_of(names: Iterable[str]) -> Sources:
    """The local code behind these dotted names, as this process's keys have it."""
    return _dependencies(names)[1]


def expect_sources(sources: Sources) -> None:
    """Tell a worker which code the run's keys stand for."""
    _expected.update(sources)


def check_sources() -> None:
    """Raise if this worker imported other code than the keys stand for.

    An edit after the import does no harm, so each module is read only when it is first seen.
    """
    for module, source in _expected.items():
        if module not in _imported and (file := getattr(sys.modules.get(module), "__file__", None)):
            _imported[module] = file_digest(Path(file))
        if _imported.get(module, source.digest) != source.digest:
            raise CacheError(
                f"{source.path} changed during the run. Nothing was kept from the changed code: "
                "run the command again, after restarting any Dask workers"
            )


def forget_sources() -> None:
    """Read the code afresh: in a notebook, it may have been edited since the last run."""
    PathFinder.invalidate_caches()
    for remembered in (code_fingerprint, _modules, _read, version, _distributions):
        remembered.cache_clear()


@cache
def version(library: str) -> str:
    """Version of the distribution that provides an importable name."""
    try:
        return metadata.version(_DISTRIBUTIONS.get(library, library))
    except metadata.PackageNotFoundError:
        return " ".join(map(metadata.version, _distributions().get(library, [])))


_distributions = cache(metadata.packages_distributions)


@cache
def _numeric_versions() -> dict[str, str]:
    """Never forgotten: these stay loaded in the process that workers are forked from."""
    return {library: version(library) for library in _NUMERIC}


def _dependencies(names: Iterable[str]) -> tuple[dict[str, str], Sources]:
    """The versions of the installed libraries, and the local modules, that these names reach."""
    libraries: dict[str, str] = {}
    sources: Sources = {}
    pending = list(names)
    while pending:
        for module, path in _modules(pending.pop()):
            package = _parts(module)[0]
            if module in sources or package in sys.stdlib_module_names:
                continue
            installed = {"site-packages", "dist-packages"} & set(path.parts)
            if installed and package not in _OUR_PACKAGES:
                libraries[package] = version(package)
            elif module != "bench":  # Its lazy exports would bring in everything.
                source = _read(module, path)
                sources[module] = _expected.get(module, source)
                pending += source.imports
    return libraries, sources


def _parts(name: str) -> list[str]:
    return name.replace(":", ".").split(".")


@cache
def _modules(name: str) -> list[tuple[str, Path]]:
    """The files that importing a dotted name would run, found without running them."""
    parts = _parts(name)
    search = [str(Path(__file__).parents[2])] if parts[0] in _OUR_PACKAGES else None
    found = []
    for depth, part in enumerate(parts, 1):
        spec = _find_package(part) if search is None else PathFinder.find_spec(part, search)
        if spec is None:
            break
        if spec.has_location and spec.origin:
            found.append((".".join(parts[:depth]), Path(spec.origin)))
        search = list(spec.submodule_search_locations or [])
    return found


def _find_package(name: str) -> ModuleSpec | None:
    """Editable installs are found by finders of their own, not on the path."""
    specs = (finder.find_spec(name, None) for finder in sys.meta_path)
    return PathFinder.find_spec(name) or next(filter(None, specs), None)


@cache
def _read(module: str, path: Path) -> SourceFile:
    return _parse(module, path, path.read_bytes())


@lru_cache(maxsize=1024)
def _parse(module: str, path: Path, text: bytes) -> SourceFile:
    tree = ast.parse(text if path.suffix == ".py" else "")
    package = _parts(module) if path.stem == "__init__" else _parts(module)[:-1]
    imports = []
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else []
            base += [node.module] if node.module else []
            imports += [".".join([*base, alias.name]) for alias in node.names]
    return SourceFile(path, hashlib.sha256(text).hexdigest(), tuple(imports))


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """As `ast.walk`, without the expressions, which are most of a file and hold no import."""
    for part in ("body", "orelse", "handlers", "finalbody", "cases"):
        for child in getattr(node, part, ()):
            yield child
            yield from _statements(child)
