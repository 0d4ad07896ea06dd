import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from latalign import download
from latalign.download import fetch
from latalign.errors import InputError, LatalignError, LatalignWarning

BODY = b"sofa couch\n" * 20_000
CHECKSUM = "sha256:" + hashlib.sha256(BODY).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path == "/missing":
            self.send_error(404)
        elif self.path != "/hang-up":
            self.send_response(200)
            self.send_header("Content-Length", str(len(BODY)))
            self.end_headers()
            self.wfile.write(BODY[:100] if self.path == "/cut" else BODY)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setenv("LATALIGN_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests = []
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
    fetch("a.txt", f"{server.url}/a", None)
    assert "a.txt: 0.1 of 0.2 MB" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("route", "checksum", "cause"),
    [
        ("/a", "md5:" + "0" * 32, "does not match its hash"),
        ("/missing", CHECKSUM, "answered 404"),
        ("/cut", None, "connection failed"),
        ("/hang-up", CHECKSUM, "offline"),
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
    with pytest.raises(InputError, match=f"Put the file at {tmp_path}/data/a.txt"):
        fetch("a.txt", None, None)


def test_a_different_file_put_there_by_hand_is_kept_with_a_warning(server, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/a.txt").write_text("mine")
    with pytest.warns(LatalignWarning, match="differs from the published"):
        assert fetch("a.txt", f"{server.url}/a", CHECKSUM).read_text() == "mine"
