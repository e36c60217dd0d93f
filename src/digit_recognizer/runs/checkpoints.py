"""Snapshots of a network in training, from which it can go on exactly."""

import io
import zipfile
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from digit_recognizer.atomic import replacing
from digit_recognizer.errors import InputError

_KEPT = 2  # One more than resuming needs, so that a watcher has time to open the one before.
_LISTS = ("weights", "memory")
HISTORY = ["loss", "accuracy", "validation_loss", "validation_accuracy"]


@dataclass(frozen=True, eq=False)
class Checkpoint:
    weights: list[np.ndarray]  # to predict with
    memory: list[np.ndarray]  # the optimiser's and dropout's
    queue: np.ndarray  # the rows that are still to come in this round
    hardness: np.ndarray  # each row's recent loss
    history: np.ndarray  # a row of HISTORY for each step taken
    seconds: float  # on the whole run's clock

    @property
    def step(self) -> int:
        return len(self.history)


class Checkpoints:
    """One member's numbered checkpoint files."""

    def __init__(self, run_folder: Path, member: int) -> None:
        self.folder = run_folder / "checkpoints" / f"member-{member}"

    def steps(self) -> list[int]:
        return sorted(int(file.stem.split("-")[1]) for file in self.folder.glob("step-*.npz"))

    def latest(self) -> Checkpoint | None:
        return self.load(steps[-1]) if (steps := self.steps()) else None

    def save(self, checkpoint: Checkpoint) -> None:
        arrays: dict[str, Any] = vars(checkpoint).copy()
        for name in _LISTS:
            arrays |= {f"{name}/{index}": each for index, each in enumerate(arrays.pop(name))}
        with replacing(self._file(checkpoint.step)) as scratch:
            np.savez(scratch, **arrays)
        for step in self.steps()[:-_KEPT]:
            self._file(step).unlink()

    def load(self, step: int) -> Checkpoint:
        file = self._file(step)
        try:
            # One read, so that the file is not held open when the trainer comes to remove it.
            with np.load(io.BytesIO(file.read_bytes())) as saved:
                values: dict[str, Any] = {
                    name: [saved[key] for key in saved if key.startswith(f"{name}/")]
                    if name in _LISTS
                    else saved[name][()]
                    for name in (field.name for field in fields(Checkpoint))
                }
        except (zipfile.BadZipFile, ValueError, KeyError, EOFError) as error:
            raise InputError(
                f"The checkpoint {file} is damaged. Delete it to go on from the one before."
            ) from error
        return Checkpoint(**values)

    def _file(self, step: int) -> Path:
        return self.folder / f"step-{step:06d}.npz"
