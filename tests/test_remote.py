"""Downloads and uploads, with the real client libraries, against a server on loopback."""

import hashlib
import io
import json
import os
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from kagglesdk import kaggle_env

from digit_recognizer import load_digits
from digit_recognizer.remote import mnist
from digit_recognizer.submission import write_submission

KEY = "0123456789-made-up-key"


@pytest.fixture
def server():
    """Answers by the last part of the path, from `replies`, and keeps the requests' bodies."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            name = self.path.split("?")[0].removeprefix("/").split("Service/")[-1]
            site.received[name] = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, body = site.replies.get(name, (404, b""))
            self.send_response(status)
            if status == 302:
                self.send_header("Location", body)
                body = b""
            if isinstance(body, dict):
                self.send_header("Content-Type", "application/json")
                body = json.dumps(body).encode()
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_PUT = answer

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        site.url, site.replies, site.received = f"http://127.0.0.1:{site.server_port}", {}, {}
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        yield site
        site.shutdown()


@pytest.fixture
def kaggle(server, tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("KAGGLE_")]:
        monkeypatch.delenv(name)
    for environment in kaggle_env.KaggleEnv:
        monkeypatch.setitem(kaggle_env._env_to_endpoint, environment, server.url)
    places = dict.fromkeys(("HOME", "USERPROFILE", "KAGGLE_CONFIG_DIR"), str(tmp_path))
    account = {"KAGGLE_USERNAME": "tester", "KAGGLE_KEY": KEY, "NO_PROXY": "127.0.0.1"}
    for name, value in (places | account).items():
        monkeypatch.setenv(name, value)
    server.replies |= {
        "StartSubmissionUpload": (200, {"token": "t", "createUrl": f"{server.url}/put?sign={KEY}"}),
        "put": (200, b""),
        "CreateSubmission": (200, {"ref": 42, "message": "ok"}),
        "ListSubmissions": (
            200,
            {
                "submissions": [
                    {"ref": ref, "publicScore": f"0.9{ref}", "status": "COMPLETE"}
                    for ref in (7, 42)
                ]
            },
        ),
    }
    return server


@pytest.fixture
def submission(home):
    write_submission(file := home / "output" / "submission.csv", np.eye(10)[np.arange(28_000) % 10])
    return file


@pytest.fixture
def mirrors(server, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(
        mnist, "MIRRORS", [f"{server.url}/{name}/" for name in ("gone", "bad", "good")]
    )
    monkeypatch.setattr(mnist, "SHA256", {"a": hashlib.sha256(b"digits").hexdigest()})
    server.replies |= {"bad/a-ubyte.gz": (200, b"digit"), "good/a-ubyte.gz": (200, b"digits")}
    return server


def test_mnist_comes_from_the_first_good_mirror(home, mirrors, digits_command):
    status, out, error = digits_command("download", "mnist")
    assert status == 0
    assert "checksum is not the published one" in out
    assert "100%" in error
    assert [file.read_bytes() for file in (home / "input" / "mnist").iterdir()] == [b"digits"]


def test_nothing_wrong_is_kept_when_every_mirror_fails(home, mirrors, digits_command):
    del mirrors.replies["good/a-ubyte.gz"]
    assert "No mirror gave a good copy" in digits_command("download", "mnist")[2]
    assert not list((home / "input" / "mnist").iterdir())


def test_a_users_file_is_not_overwritten(home, mirrors, kaggle, digits_command):
    for dataset, name in (("mnist", "a-ubyte.gz"), ("kaggle", "digit-recognizer.zip")):
        (home / name).write_text("mine")
        assert digits_command("download", dataset, "--to", home)[0] == 1
        assert (home / name).read_text() == "mine"
    assert not kaggle.received


def test_download_from_kaggle(home, kaggle, data, digits_command):
    kaggle.replies["DownloadDataFiles"] = 302, f"{kaggle.url}/archive.zip?sign={KEY}"
    kaggle.replies["archive.zip"] = 200, b"<html>Sign in</html>"
    assert "something other than the data" in digits_command("download", "kaggle")[2]
    assert not list((home / "input").iterdir())

    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name in ("train.csv", "test.csv"):
            archive.write(data / name, name)
    kaggle.replies["archive.zip"] = 200, content.getvalue()
    assert digits_command("download", "kaggle")[0] == 0
    assert [file.name for file in (home / "input").iterdir()] == ["digit-recognizer.zip"]
    assert len(load_digits(home / "input")) == 1500


def test_submit_uploads_names_the_run_and_prints_its_score(
    home, kaggle, submission, run, digits_command
):
    (folder := home / "output" / "runs" / "good one").mkdir(parents=True)
    for file in (run.folder / "run.json", submission):
        (folder / file.name).write_bytes(file.read_bytes())
    status, out, _ = digits_command("submit")
    assert status == 0
    assert "reference is 42" in out
    assert "Score: 0.942" in out
    assert kaggle.received["put"] == submission.read_bytes()
    assert b"Run good one (quick, seed 0)" in kaggle.received["CreateSubmission"]


def test_a_submission_saved_by_excel_is_uploaded_clean(kaggle, submission, digits_command):
    clean = submission.read_bytes()
    submission.write_bytes(b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n"))
    assert digits_command("submit")[0] == 0
    assert kaggle.received["put"] == clean


def test_check_needs_no_account_and_sends_nothing(kaggle, submission, digits_command, monkeypatch):
    monkeypatch.delenv("KAGGLE_KEY")
    assert digits_command("submit", "--check")[0] == 0
    assert "No Kaggle credentials" in digits_command("submit")[2]
    assert not kaggle.received


@pytest.mark.parametrize(
    ("call", "reply", "message"),
    [
        ("StartSubmissionUpload", (401, b""), "did not accept your credentials"),
        ("StartSubmissionUpload", (403, b""), "Accept the competition's rules"),
        ("put", (500, b""), "The upload failed"),
        (
            "CreateSubmission",
            (400, {"error": {"code": 400, "message": "daily allowance used"}}),
            "daily limit",
        ),
        ("CreateSubmission", (200, {"message": "Hmm"}), "nothing was submitted"),
    ],
)
def test_each_failure_has_its_own_message(kaggle, submission, digits_command, call, reply, message):
    kaggle.replies[call] = reply
    status, out, error = digits_command("submit")
    assert (status, message in error) == (1, True)
    assert "Submitted" not in out
    assert KEY not in out + error


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace("ImageId", "id"), "header must be ImageId,Label"),
        (lambda text: text.replace("\n3,2\n", "\n"), "line 4: ImageId must be 3"),
        (lambda text: text.replace("\n3,2\n", "\n3,2.0\n"), "line 4: Label must be an integer"),
        (lambda text: text.replace("\n3,2\n", "\n3,2,1\n"), "line 4 has 3 values"),
        (lambda text: text.removesuffix("28000,9\n"), "27,999 rows"),
        (
            lambda text: "ImageId,Label\n" + "".join(f"{n + 1},0\n" for n in range(28_000)),
            "Every label",
        ),
        (lambda text: "", "header must be"),
    ],
)
def test_a_bad_submission_is_not_uploaded(kaggle, submission, digits_command, change, message):
    submission.write_text(change(submission.read_text()))
    status, _, error = digits_command("submit")
    assert (status, message in error) == (1, True)
    assert not kaggle.received
