"""Writing a run's folder: claiming it, starting it or checking that it can go on, and finishing."""

import json
import platform
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock, Timeout

from digit_recognizer.atomic import PARTIAL_PREFIX, replacing, writing
from digit_recognizer.data.digits import Digits
from digit_recognizer.errors import InputError
from digit_recognizer.recipes.recipe import Recipe
from digit_recognizer.runs.checkpoints import HISTORY, Checkpoint
from digit_recognizer.runs.run import FORMAT, Run, checksum
from digit_recognizer.runs.seen import fingerprint, image_hashes

_LOCK = "training.lock"
_LEAST_FREE_BYTES = 100 * 2**20
_PACKAGES = ("digit-recognizer", "tensorflow", "keras", "numpy", "onnxruntime")


def require_writable(folder: Path) -> None:
    """Find a read-only or full disk now, and not after training."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        free = shutil.disk_usage(folder).free
    if free < _LEAST_FREE_BYTES:
        raise InputError(
            f"Cannot write {folder}: its disk is full ({free // 2**20} MB free, "
            f"and a run needs up to {_LEAST_FREE_BYTES // 2**20} MB)."
        )


def new_folder(runs: Path, stem: str) -> Path:
    """The first of stem-1, stem-2 ... that is free. Making it is what claims it."""
    folders = (runs / f"{stem}-{number}" for number in count(1))
    while True:
        with writing(runs), suppress(FileExistsError):
            (folder := next(folders)).mkdir()
            return folder


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Be the only process that trains in `folder`. The system lets go even after kill -9."""
    lock = FileLock(folder / _LOCK)
    with writing(folder):
        try:
            lock.acquire(timeout=1)  # A watcher may be trying it at this moment.
        except Timeout:
            raise InputError(f"Another process is training in {folder}.") from None
    try:
        yield
    finally:
        lock.release()


def is_training(folder: Path) -> bool:
    if not (folder / _LOCK).exists():
        return False
    with writing(folder):
        try:
            with FileLock(folder / _LOCK, blocking=False):
                return False
        except Timeout:
            return True


def require_unused(folder: Path) -> None:
    ours = (_LOCK, PARTIAL_PREFIX)
    with writing(folder):
        if folder.exists() and any(not file.name.startswith(ours) for file in folder.iterdir()):
            raise InputError(f"{folder} already exists. Choose another name, or resume that run.")


def start(
    folder: Path, recipe: Recipe, seed: int, training: Digits, validation: Digits, **notes: Any
) -> Run:
    require_unused(folder)
    data = {
        "training_rows": len(training),
        "validation_rows": len(validation),
        "fingerprint": fingerprint(training, validation),
    }
    versions = {"python": platform.python_version()} | {p: _version(p) for p in _PACKAGES}
    settings = {"format": FORMAT, "seed": seed, "data": notes | data, "versions": versions}
    write_json(folder / "run.json", settings | {"recipe": recipe.to_json()})
    return Run(folder)


def require_same(run: Run, recipe: Recipe, seed: int, training: Digits, validation: Digits) -> None:
    """A run can only go on as it began."""
    before, now = run.recipe.to_json() | {"seed": run.seed}, recipe.to_json() | {"seed": seed}
    refusal = f"Cannot resume {run.folder}"
    for key in now:
        if before[key] != now[key]:
            what = "its seed" if key == "seed" else f"its recipe's {key}"
            values = "differs" if "network" in key else f"was {before[key]!r}, not {now[key]!r}"
            raise InputError(f"{refusal}: {what} {values}.")
    if run.data["fingerprint"] != fingerprint(training, validation):
        raise InputError(
            f"{refusal}: it began on other data, or another split of it "
            f"({run.data['training_rows']:,} rows to train on and "
            f"{run.data['validation_rows']:,} to validate)."
        )


def write_data(run: Run, training: Digits, validation: Digits) -> None:
    with replacing(run.folder / "trained_on.npy") as scratch:
        np.save(scratch, image_hashes(training.images))
    with replacing(run.folder / "validation.npz") as scratch:
        np.savez(scratch, images=validation.images, labels=validation.answers)


def finish(run: Run, members: list[Checkpoint], **metrics: Any) -> None:
    """metrics.json comes last: a run that has it is whole."""
    steps = np.arange(1, members[0].step + 1)
    epochs = steps / run.recipe.steps_per_epoch(run.data["training_rows"])
    history = pd.concat(
        pd.DataFrame({"member": number, "step": steps, "epoch": epochs.round(4)}).join(
            pd.DataFrame(member.history, columns=HISTORY)
        )
        for number, member in enumerate(members)
    )
    with replacing(run.folder / "history.csv") as scratch:
        history.to_csv(scratch, index=False)
    models = {name: checksum(run.folder / name) for name in ("model.keras", "model.onnx")}
    write_json(run.folder / "metrics.json", metrics | {"sha256": models})


def tidy(run: Run) -> None:
    """Remove what only an unfinished run needs, and what a killed one left."""
    shutil.rmtree(run.folder / "checkpoints", ignore_errors=True)
    for scratch in run.folder.glob(f"{PARTIAL_PREFIX}*"):
        scratch.unlink()


def write_json(file: Path, values: dict[str, Any]) -> None:
    with replacing(file) as scratch:
        scratch.write_text(json.dumps(values, indent=2) + "\n")


def _version(package: str) -> str | None:
    # tensorflow-cpu, for one, gives the same module under another name.
    return next((each.version for each in metadata.distributions(name=package)), None)
