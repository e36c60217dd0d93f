"""Kaggle's submission file: making one without a leak, and checking one before it is uploaded."""

import csv
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from digit_recognizer.atomic import replacing
from digit_recognizer.data.digits import PIXELS, Images, Probabilities
from digit_recognizer.data.readers.files import reading
from digit_recognizer.errors import InputError
from digit_recognizer.places import default_output
from digit_recognizer.runs.run import Run
from digit_recognizer.runs.seen import refuse_leak

HEADER = "ImageId,Label"
KAGGLE_ROWS = 28_000
_MOST_BYTES = 2**20  # Kaggle's rows take a quarter of this.


def predict_unseen(runs: Sequence[Run], images: Images) -> Probabilities:
    """The runs' mean probabilities, unless they trained on these images."""
    refuse_leak(np.any([run.has_seen(images) for run in runs], axis=0))
    return np.mean([run.predict(images) for run in runs], axis=0)


def write_submission(file: Path, probabilities: Probabilities) -> None:
    with replacing(file) as scratch:
        scratch.write_text(_as_csv(probabilities.argmax(1).tolist()), newline="\n")


def _as_csv(labels: Iterable[object]) -> str:
    return f"{HEADER}\n" + "".join(f"{row},{label}\n" for row, label in enumerate(labels, 1))


def require_replaceable(file: Path) -> None:
    """A slip of the hand must not write a submission over data or a model."""
    if file.is_dir():
        raise InputError(f"Cannot write {file}: it is a folder.")
    if file.exists():
        with reading(file), file.open("rb") as stream:
            start = stream.read(4 * PIXELS)
        if b"\0" in start or max(map(len, start.split(b"\n"))) > PIXELS:
            raise InputError(
                f"{file} holds something other than a submission. Choose another name."
            )


def check_submission(file: Path) -> tuple[bytes, str]:
    """Refuse what Kaggle would refuse or should not get.

    Gives the file without any marks that a spreadsheet left, and a message that names its run.
    """
    with reading(file):
        if file.stat().st_size > _MOST_BYTES:
            raise InputError(f"{file} is far too large to be a submission.")
        header, *lines = file.read_text("utf-8-sig", "replace").rstrip().splitlines() or [""]
        rows = list(csv.reader([header, *lines]))
    content = _as_csv("".join(row[1:]) for row in rows[1:]).encode()
    run = _author(file, content)
    if run and run.data.get("practice"):
        raise InputError(f"{file} comes from practice data. Train on Kaggle's train.csv first.")
    if rows[0] != HEADER.split(","):
        raise InputError(f"{file}, line 1: the header must be {HEADER}, not {header[:40]!r}.")
    for number, row in enumerate(rows[1:], 1):
        where = f"{file}, line {number + 1}"
        if len(row) != 2:
            raise InputError(f"{where} has {len(row)} values, but must have an id and a label.")
        if row[0] != str(number):
            raise InputError(f"{where}: ImageId must be {number}, not {row[0]!r}.")
        if not re.fullmatch("[0-9]", row[1]):
            raise InputError(f"{where}: Label must be an integer in 0-9, not {row[1]!r}.")
    if len(rows) - 1 != KAGGLE_ROWS:
        raise InputError(f"{file} has {len(rows) - 1:,} rows, but Kaggle wants {KAGGLE_ROWS:,}.")
    if len({label for _, label in rows[1:]}) == 1:
        raise InputError(f"Every label in {file} is {rows[1][1]}, so no trained model wrote it.")
    return content, f"Run {run.name} ({run.recipe.name}, seed {run.seed})" if run else file.name


def _author(file: Path, content: bytes) -> Run | None:
    """Each run keeps a copy of its submission, so a file is known wherever it has been moved."""
    copies = [file.parent / "submission.csv"]
    for output in (file.parent, default_output(), default_output() / "practice"):
        copies += sorted(output.glob("runs/*/submission.csv"), key=os.path.getmtime, reverse=True)
    for copy in copies:
        if copy.exists() and (copy.parent / "run.json").exists() and copy.read_bytes() == content:
            return Run(copy.parent)
    return None
