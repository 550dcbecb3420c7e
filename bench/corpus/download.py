"""Open data, fetched only on request and checked before it is unpacked."""

import os
import sys
import tarfile
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from platformdirs import user_data_path

from bench.cache.sources import version
from bench.errors import BenchError, refuse
from bench.files import TOOL

_CONTENT = "content:"
MOST_ATTEMPTS, LONGEST_WAIT_S = 5, 120
_BUSY = (429, 500, 502, 503, 504)


@dataclass
class _Percent:
    """pooch's progress bar, as a line for every tenth: the run's own bar may be on the screen."""

    file: str
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        before, self.done = self.done, min(self.done + size, self.total)
        if self.total and 10 * self.done // self.total > 10 * before // self.total:
            share = f"{self.done / self.total:.0%} of {self.total / 1e6:.0f} MB"
            print(f"  {self.file}: {share}", file=sys.stderr)

    def reset(self) -> None: ...
    def close(self) -> None: ...


@dataclass(frozen=True)
class Source:
    """A data set's archives by name, each with its `file` name, `url` and `checksum`.

    A checksum that starts with "content:" is of what is unpacked, and not of the archive.
    """

    folder: str
    credit: str
    licence: str
    archives: dict[str, dict[str, str]]

    def fill(self, folder: Path, names: list[str], content_hash: Callable[[Path], str]) -> None:
        """Unpack each archive into a folder of its name, downloading it unless it is there."""
        problems = []
        for name in names:
            try:
                folder.mkdir(parents=True, exist_ok=True)
                with FileLock(folder / ".lock"):
                    if not (folder / name).is_dir():  # another run may have held the lock
                        archive = self.archives[name]
                        path = self._fetch(folder, **archive)
                        _unpack(path, folder / name, archive["checksum"], content_hash)
            except OSError as error:
                problems.append(f"cannot write to {folder}: {error.strerror}")
            except BenchError as error:
                problems.append(str(error))
        refuse(problems)

    def _fetch(self, folder: Path, file: str, url: str, checksum: str) -> Path:
        import pooch
        from requests import RequestException

        pooch.get_logger().setLevel("WARNING")
        path, of_archive = folder / file, None if checksum.startswith(_CONTENT) else checksum
        print(f"{file}: {self.credit}. Licence: {self.licence}.", file=sys.stderr)
        if path.exists():
            if pooch.hashes.hash_matches(path, of_archive):
                return path
            raise BenchError(
                f"{path} does not have the checksum {checksum}, so it is incomplete or another "
                f"version. It was left as it is: move it away, or replace it from {url}"
            )
        print(f"Downloading {url} to {folder}", file=sys.stderr)
        try:
            _retrieve(url, of_archive, path)
        except RequestException as error:
            answer = error.response
            status = (
                type(error).__name__
                if answer is None
                else f"HTTP {answer.status_code} {answer.reason}"
            )
            cause = f"the download failed ({status})"
        except ValueError:
            cause = f"what arrived does not have the checksum {checksum}"
        else:
            return path
        raise BenchError(
            f"{file}: {cause}. Nothing of it was kept, and no other file changed. "
            f"Try again, or get {url} yourself, save it as {path} and repeat this command"
        )


def _retrieve(url: str, checksum: str | None, path: Path) -> None:
    """Download a file. A server that is busy is asked again, after the wait that it names."""
    import pooch
    from requests import HTTPError

    # Zenodo has refused the User-Agent that requests sends by default.
    headers = {"User-Agent": f"{TOOL}/{version(TOOL)}"}
    for attempt in range(1, MOST_ATTEMPTS + 1):
        progress = _Percent(path.name)
        downloader = pooch.HTTPDownloader(progress, chunk_size=2**16, headers=headers)
        try:
            pooch.retrieve(url, checksum, path.name, path.parent, downloader=downloader)
            return
        except HTTPError as error:
            answer = error.response
            if answer is None or answer.status_code not in _BUSY or attempt == MOST_ATTEMPTS:
                raise
            asked = answer.headers.get("Retry-After", "")
            wait_s = min(int(asked) if asked.isdecimal() else 2**attempt, LONGEST_WAIT_S)
            print(f"  HTTP {answer.status_code}: trying again in {wait_s} s", file=sys.stderr)
            time.sleep(wait_s)


@dataclass(frozen=True)
class Downloadable:
    """The keys that a corpus or noise source has if it is open data."""

    root: Path | None = None
    download: bool = False
    source: Source | None = None

    def locate(self, group: str, names: Collection[str] | None = None) -> Path:
        """The folder with the data: `root`, or else the one that downloads fill."""
        if self.root and not self.download:
            return self.root
        if not (source := self.source):
            raise BenchError(f"there is no {group}.source to download from: set {group}.root")
        home = Path(os.environ.get("BENCH_DATA") or user_data_path("denoise-bench"))
        folder = self.root or home.expanduser().absolute() / source.folder
        wanted = [name for name in source.archives if names is None or name in names]
        missing = [name for name in wanted if not (folder / name).is_dir()]
        if missing and not self.download:
            raise BenchError(
                f"{source.credit} is not in {folder}: name your copy with {group}.root=DIR, "
                f"or fetch it ({source.licence}) with {group}.download=true"
            )
        source.fill(folder, missing, self.content_hash)
        return folder

    def content_hash(self, folder: Path) -> str:
        """A hash of the files that are used, for an archive whose own bytes may change."""
        raise NotImplementedError


def _unpack(
    archive: Path, target: Path, checksum: str, content_hash: Callable[[Path], str]
) -> None:
    """`target` appears whole or not at all, so that an interruption leaves no half corpus."""
    import pooch

    with TemporaryDirectory(prefix=".unpacking-", dir=target.parent) as scratch:
        unpacked = Path(scratch, target.name)
        unpacker = pooch.Unzip if archive.suffix == ".zip" else pooch.Untar
        try:
            unpacker(extract_dir=str(unpacked))(str(archive), "download", None)
            is_right = not checksum.startswith(_CONTENT) or checksum == _CONTENT + content_hash(
                unpacked
            )
        except tarfile.TarError, EOFError, BenchError:
            is_right = False
        if not is_right:
            raise BenchError(
                f"the files in {archive} do not have the checksum {checksum}, so it is incomplete "
                "or another version. Nothing was unpacked: move it away, and try again"
            )
        unpacked.rename(target)
