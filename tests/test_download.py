import hashlib
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from latalign.errors import InputError, LatalignError, LatalignWarning
from latalign.files import download
from latalign.files.download import fetch, public_file

BODY = b"sofa couch\n" * 20_000
CHECKSUM = "sha256:" + hashlib.sha256(BODY).hexdigest()


BODIES = {
    "page": b"\n<!DOCTYPE html><title>Sign in</title>",
    "empty": b"",
    "json": b'{"error": "quota"}',
    "ranking": b"qtext,label,atext\nWho?,1,Me\nWho?,0,Tea\n",
}


class Handler(BaseHTTPRequestHandler):
    """Answers the first request as the path's first step says, the second as its second…"""

    def do_GET(self):
        self.server.requests.append(self.path)
        routes = self.path.split("/")[1:]
        route = routes[min(len(self.server.requests), len(routes)) - 1]
        if route.isdigit():
            self.send_response(int(route))
            self.send_header("Retry-After", "7" if route == "429" else "soon")
            self.end_headers()
        elif route != "hang-up":
            body = BODIES.get(route, BODY)
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:100] if route == "cut" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setenv("LATALIGN_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests, running.pauses = [], []
        clock = SimpleNamespace(sleep=running.pauses.append, monotonic=time.monotonic)
        monkeypatch.setattr(download, "time", clock)
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.mark.parametrize("algorithm", ["sha256", "sha1", "md5"])
def test_a_file_is_downloaded_once(server, tmp_path, capsys, algorithm):
    checksum = f"{algorithm}:{hashlib.new(algorithm, BODY).hexdigest()}"
    for _ in range(2):
        path = fetch("set/a.txt", f"{server.url}/a", checksum)
    assert path == tmp_path / "data/set/a.txt"
    assert path.read_bytes() == BODY
    assert server.requests == ["/a"]
    assert capsys.readouterr() == ("", f"downloading set/a.txt from {server.url}/a\n")


def test_a_slow_download_reports_its_progress(server, capsys, monkeypatch):
    monkeypatch.setattr(download, "_SECONDS_BETWEEN_REPORTS", 0)
    fetch("a.txt", f"{server.url}/a", CHECKSUM)
    assert "a.txt: 0.1 of 0.2 MB" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("route", "checksum", "cause"),
    [
        ("/a", "md5:" + "0" * 32, "is not the published file"),
        ("/404", CHECKSUM, "answered 404"),
        ("/503", CHECKSUM, "answered 503"),
        ("/cut", "header:sofa", "cut off"),
        ("/hang-up", CHECKSUM, "cut off"),
        *(
            (f"/{body}", "header:qtext", "is not the published")
            for body in ("page", "empty", "json")
        ),
    ],
)
def test_a_failure_leaves_nothing_and_says_what_to_do(server, tmp_path, route, checksum, cause):
    with pytest.raises(LatalignError, match=cause) as caught:
        fetch("a.txt", server.url + route, checksum)
    assert f"from {server.url}{route} and put it at {tmp_path}/data/a.txt" in str(caught.value)
    assert list((tmp_path / "data").iterdir()) == []


def test_an_unwritable_folder_is_refused_before_any_request(server, tmp_path):
    (tmp_path / "data").write_text("a file where the folder should be")
    with pytest.raises(LatalignError, match="LATALIGN_DATA") as caught:
        fetch("a.txt", f"{server.url}/a", CHECKSUM)
    assert f"from {server.url}/a and put it at {tmp_path}/data/a.txt" in str(caught.value)
    assert server.requests == []


def test_a_file_with_no_address_must_be_put_there_by_hand(server, tmp_path):
    with pytest.raises(InputError, match=f"no file {tmp_path}/data/a.txt; write it"):
        public_file("a.txt", "write it")


def test_a_different_file_put_there_by_hand_is_kept_with_a_warning(server, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/a.txt").write_text("mine")
    with pytest.warns(LatalignWarning, match="differs from the published"):
        assert fetch("a.txt", f"{server.url}/a", CHECKSUM).read_text() == "mine"


@pytest.mark.parametrize(
    ("route", "pauses"), [("/503/a", [1]), ("/cut/hang-up/502/a", [1, 2, 4]), ("/429/a", [7])]
)
def test_a_passing_failure_is_tried_again_after_a_pause(server, route, pauses):
    assert fetch("a.txt", server.url + route, CHECKSUM).read_bytes() == BODY
    assert server.pauses == pauses


def test_a_lasting_failure_is_not_tried_again(server):
    with pytest.raises(LatalignError, match="404"):
        fetch("a.txt", f"{server.url}/404/a", CHECKSUM)
    server.shutdown()
    server.server_close()
    with pytest.raises(LatalignError, match="offline"):
        fetch("a.txt", f"{server.url}/a", CHECKSUM)
    assert server.pauses == []


def test_a_file_without_a_hash_is_kept_if_it_has_its_header(server):
    assert fetch("a.csv", f"{server.url}/ranking", "header:qtext").read_bytes() == BODIES["ranking"]
