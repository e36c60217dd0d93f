"""Downloading from Kaggle and submitting to it, through the official client."""

import io
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any

import requests

from digit_recognizer.atomic import PARTIAL_PREFIX, writing
from digit_recognizer.data.competition import find_competition
from digit_recognizer.data.load import load_labelled
from digit_recognizer.errors import InputError

COMPETITION = "digit-recognizer"
SCORE_SECONDS = 120
_CREDENTIALS = (
    "Create a token at kaggle.com/settings/api, and put it in ~/.kaggle/access_token "
    "or the KAGGLE_API_TOKEN variable."
)


def download_kaggle(folder: Path) -> Path:
    file = folder / f"{COMPETITION}.zip"
    if file.exists():
        raise InputError(f"{file} already exists. Move it away to download it again.")
    with writing(file):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=folder) as scratch:
            with _client() as client:
                client.competition_download_files(COMPETITION, scratch, quiet=False)
            download = Path(scratch, file.name)
            try:
                competition = find_competition(download)
                load_labelled(competition.train_file)
                competition.load_test()
            except InputError as error:
                raise InputError("Kaggle sent something other than the data. Try again.") from error
            download.rename(file)
    return file


def upload(content: bytes, message: str) -> int:
    """Submit what was checked, even if a run has since replaced the file. Gives the reference."""
    with tempfile.TemporaryDirectory() as scratch, _client() as client:
        (file := Path(scratch, "submission.csv")).write_bytes(content)
        reply = client.competition_submit(str(file), message, COMPETITION, quiet=True)
    if not reply.ref:  # The client does not raise when an upload fails.
        raise InputError(f"The upload failed, so nothing was submitted. {reply.message}".strip())
    return int(reply.ref)


def wait_for_score(reference: int) -> str | None:
    """The public score, or None if Kaggle has not given one in time."""
    deadline = time.monotonic() + SCORE_SECONDS
    while True:
        submissions: list[Any] = []
        with suppress(InputError), _client() as client:  # It is submitted, whatever happens here.
            submissions = client.competition_submissions(COMPETITION) or []
        for each in (each for each in submissions if each.ref == reference):
            if each.status.name == "ERROR":
                raise InputError(f"Kaggle could not score it: {each.error_description}")
            if each.public_score:
                return str(each.public_score)
        if time.monotonic() > deadline:
            return None
        time.sleep(3)


@contextmanager
def _client() -> Iterator[Any]:
    """The client prints signed addresses, and its errors hold them, so neither is passed on."""
    try:
        with redirect_stdout(io.StringIO()):
            from kaggle.api.kaggle_api_extended import KaggleApi

            client = KaggleApi()
            client.authenticate()
            yield client
    except ImportError:
        raise InputError("This needs the kaggle extra: pip install '.[kaggle]'") from None
    except SystemExit:
        raise InputError(f"No Kaggle credentials were found. {_CREDENTIALS}") from None
    except requests.HTTPError as error:
        raise InputError(_explain(error.response)) from None
    except (requests.RequestException, ValueError) as error:
        raise InputError(f"The exchange with Kaggle failed: {type(error).__name__}.") from None


def _explain(response: Any) -> str:
    status, said = getattr(response, "status_code", 0), ""
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        body = response.json()
        fault = body.get("error", body)
        status, said = fault.get("code", status), fault["message"]
    if status == 401:
        return f"Kaggle did not accept your credentials. {_CREDENTIALS}"
    if status == 403:
        return f"Accept the competition's rules first, at kaggle.com/c/{COMPETITION}/rules."
    if status == 400 and any(word in said.lower() for word in ("daily", "allowance", "limit")):
        return f"You have reached Kaggle's daily limit, so nothing was submitted. It says: {said}"
    return f"Kaggle refused the request (HTTP {status}). {said}".strip()
