"""Downloads, from a server on this machine."""

import hashlib
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from bench.config.catalogue import CONF, read_yaml
from bench.errors import BenchError
from bench.settings import build

CONTENTS = {
    "corpus/fsdd": ["free-spoken-digit-dataset-1.0.9/recordings/7_jackson_0.wav"],
    "corpus/librispeech": ["LibriSpeech/dev-clean/84/12/84-12-0000.flac"],
    "corpus/voicebank": ["clean_testset_wav/p232_001.wav", "noisy_testset_wav/p232_001.wav"],
    "noise/demand": ["TCAR/ch01.wav", *["OTHER/ch01.wav"] * 4],
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        is_welcome = self.headers["User-Agent"].startswith("denoise-bench/")
        if self.server.refusals or not is_welcome:
            self.send_response(self.server.refusals.pop(0) if is_welcome else 403)
            self.send_header("Retry-After", "0")
            self.end_headers()
            return
        body = self.server.files[self.path]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(self.server.damage(body))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("BENCH_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked, server.damage = {}, [], bytes
        server.refusals = []
        threading.Thread(target=server.serve_forever, args=(0.005,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def offered(server, tone, tmp_path):
    """A shipped configuration, with every address pointed at small archives on the server."""

    def offer(name):
        config = read_yaml(CONF / f"{name}.yaml")
        for archive, inside in zip(
            config["source"]["archives"].values(), CONTENTS[name], strict=True
        ):
            file = archive["file"]
            tone(tmp_path / file / inside)
            kind = "zip" if file.endswith(".zip") else "gztar"
            body = Path(
                shutil.make_archive(tmp_path / "packed", kind, tmp_path / file)
            ).read_bytes()
            server.files[f"/{file}"] = body
            algorithm = archive["checksum"].partition(":")[0]
            archive["url"] = f"http://127.0.0.1:{server.server_port}/{file}"
            archive["checksum"] = f"{algorithm}:{hashlib.new(algorithm, body).hexdigest()}"
        return config

    return offer


@pytest.mark.parametrize("name", ["corpus/fsdd", "corpus/librispeech", "corpus/voicebank"])
def test_a_corpus_downloads_only_when_asked_and_only_once(offered, server, capsys, name):
    config = offered(name)
    with pytest.raises(BenchError, match=r"corpus.download=true"):
        build(config, "corpus").load()
    assert not server.asked
    manifest = build(config | {"download": True}, "corpus").load()
    assert manifest.split("test")[0].audio.sample_rate == 8000
    printed = capsys.readouterr().err
    assert config["source"]["licence"] in printed
    assert "100%" in printed
    for download in (True, False):
        assert build(config | {"download": download}, "corpus").load() == manifest
    assert server.asked == list(server.files)


def test_demand_fetches_only_the_chosen_types(offered, server):
    noises = build(offered("noise/demand") | {"download": True, "types": ["TCAR"]}, "noise")
    assert list(noises.stretches("test")) == ["tcar"]
    assert server.asked == ["/TCAR_16k.zip"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda body: body[:50], "download failed"),
        (lambda body: body[::-1], "not have the checksum"),
    ],
)
def test_a_bad_download_leaves_nothing_behind(offered, server, tmp_path, damage, cause):
    corpus = build(offered("corpus/fsdd") | {"download": True}, "corpus")
    server.damage = damage
    with pytest.raises(BenchError, match=cause):
        corpus.load()
    assert {path.name for path in (tmp_path / "data/fsdd").iterdir()} <= {".lock"}
    server.damage = bytes
    assert corpus.load().utterances


def test_offline_the_message_says_which_file_goes_where(offered, server, tmp_path):
    config = offered("corpus/fsdd") | {"download": True, "root": tmp_path / "mine"}
    archive = config["source"]["archives"]["fsdd"]
    server.shutdown()
    server.server_close()
    with pytest.raises(BenchError) as caught:
        build(config, "corpus").load()
    path, body = tmp_path / "mine" / archive["file"], server.files[f"/{archive['file']}"]
    assert f"get {archive['url']} yourself, save it as {path}" in str(caught.value)
    path.write_bytes(body[:50])
    with pytest.raises(BenchError, match="left as it is"):
        build(config, "corpus").load()
    assert path.read_bytes() == body[:50]
    path.write_bytes(body)
    assert build(config, "corpus").load().utterances


@pytest.mark.parametrize(("refusals", "tries"), [([429] * 5, 5), ([503, 404], 2)])
def test_a_busy_server_is_asked_again_and_a_refusal_is_shown(offered, server, refusals, tries):
    config, server.refusals = offered("corpus/fsdd") | {"download": True}, list(refusals)
    with pytest.raises(BenchError, match=f"HTTP {refusals[-1]} "):
        build(config, "corpus").load()
    assert len(server.asked) == tries
    server.refusals = [429, 429]
    assert build(config, "corpus").load().utterances
