"""Reading a run's folder. docs/runs.md describes each file in it."""

import json
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from digit_recognizer.data.digits import Digits, Images, Probabilities
from digit_recognizer.errors import InputError
from digit_recognizer.places import resolve
from digit_recognizer.runs.network import Network
from digit_recognizer.runs.seen import image_hashes

if TYPE_CHECKING:  # `digits read --model` has no time to import what it does not use.
    import pandas as pd

    from digit_recognizer.recipes.recipe import Recipe

FORMAT = 1


class Run:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = resolve(folder)
        self.name = self.folder.resolve().name
        if not (self.folder / "run.json").is_file():
            raise InputError(f"{self.folder} is not a run folder: it has no run.json.")
        with self._reading("run.json") as file:
            settings = json.loads(file.read_bytes())
            if settings["format"] > FORMAT:
                raise InputError(
                    f"{self.folder} is in format {settings['format']}, which is newer than this "
                    f"version reads ({FORMAT}). Upgrade digit-recognizer."
                )
            self.seed: int = settings["seed"]
            self.data: dict[str, Any] = dict(settings["data"])
            self._recipe = dict(settings["recipe"])

    @cached_property
    def recipe(self) -> "Recipe":
        from digit_recognizer.recipes.recipe import Recipe

        return Recipe(**self._recipe)

    @property
    def finished(self) -> bool:
        return (self.folder / "metrics.json").exists()

    @property
    def metrics(self) -> dict[str, Any]:
        if not self.finished:
            raise InputError(
                f"{self.folder} has not finished training: it has no metrics.json. "
                "If it was stopped, train it again under its name with --resume."
            )
        with self._reading("metrics.json") as file:
            return dict(json.loads(file.read_bytes()))

    @cached_property
    def history(self) -> "pd.DataFrame":
        """A row for each step of each member. Validation columns are empty between validations."""
        import pandas as pd

        with self._reading("history.csv") as file:
            return pd.read_csv(file)

    @cached_property
    def validation(self) -> Digits:
        """The rows that were held out. There are none if the run trained on every row."""
        with self._reading("validation.npz") as file, np.load(file) as saved:
            return Digits(saved["images"], saved["labels"])

    @cached_property
    def validation_probabilities(self) -> Probabilities:
        return self.predict(self.validation.images)

    def predict(self, images: Images) -> Probabilities:
        """Ten probabilities for each image."""
        return self._network.predict(images)

    def has_seen(self, images: Images) -> np.ndarray:
        """For each image, whether the run trained on it."""
        with self._reading("trained_on.npy") as file:
            return np.isin(image_hashes(images), np.load(file))

    def keras_model(self) -> Any:
        """The model as Keras loads it. This, alone, imports TensorFlow."""
        from digit_recognizer.training.backend import keras

        with self._reading("model.keras"):
            return keras.models.load_model(
                self._checked("model.keras"), compile=False, safe_mode=True
            )

    @cached_property
    def _network(self) -> Network:
        return Network(self._checked("model.onnx").read_bytes())

    def _checked(self, name: str) -> Path:
        """A model file with a few wrong bytes would load, and give wrong answers."""
        with self._reading(name) as file:
            if self.metrics["sha256"][name] != checksum(file):
                raise ValueError("its checksum is not the one in metrics.json")
        return file

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        file = self.folder / name
        try:
            yield file
        except FileNotFoundError:
            raise InputError(f"{file} is missing.") from None
        except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(f"{file} is damaged: {error}.") from error


def checksum(file: Path) -> str:
    return sha256(file.read_bytes()).hexdigest()
