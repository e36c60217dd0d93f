"""From a recipe and digits to a finished run."""

import os
import shutil
import time
from typing import Any

from digit_recognizer.data.digits import Digits
from digit_recognizer.errors import InputError, TrainingError
from digit_recognizer.places import resolve
from digit_recognizer.recipes.catalogue import RECIPES
from digit_recognizer.recipes.recipe import Recipe
from digit_recognizer.runs import record
from digit_recognizer.runs.run import Run
from digit_recognizer.scores import Score
from digit_recognizer.training.backend import fastest_precision
from digit_recognizer.training.ensemble import train_members
from digit_recognizer.training.export import export, to_onnx
from digit_recognizer.training.model import assemble, build_model


def train(
    recipe: Recipe,
    training: Digits,
    validation: Digits,
    folder: str | os.PathLike[str],
    *,
    seed: int = 0,
    resume: bool = False,
    dask: str | None = None,
    notes: dict[str, Any] | None = None,
) -> Run:
    """Train into `folder`. `dask` is a scheduler's address; `notes` say where the data is from."""
    started, folder = time.time(), resolve(folder)
    if not len(training):
        raise InputError("There are no rows to train on.")
    if not resume:
        record.require_unused(folder)
    record.require_writable(folder)
    with record.holding(folder):
        if resume and (folder / "run.json").exists():
            run = Run(folder)
            record.require_same(run, recipe, seed, training, validation)
        else:
            run = record.start(folder, recipe, seed, training, validation, **notes or {})
        try:
            if not run.finished:
                _fit(run, training, validation, started, dask)
        except (InputError, TrainingError):
            if not any(folder.glob("checkpoints/*/step-*")):  # Nothing to resume: free the name.
                shutil.rmtree(folder, ignore_errors=True)
            raise
        record.tidy(run)
    return run


def _fit(run: Run, training: Digits, validation: Digits, started: float, dask: str | None) -> None:
    if all(run.recipe.network != known.network for known in RECIPES.values()):
        to_onnx(build_model(run.recipe))  # A layer that cannot be exported must not waste a run.
    record.write_data(run, training, validation)
    members = train_members(run, training, validation, started, dask)
    network = export(assemble(run.recipe, [member.weights for member in members]), run.folder)
    score = Score(validation.answers, network.predict(validation.images).argmax(1))
    record.finish(
        run,
        members,
        validation_accuracy=score.accuracy if len(validation) else None,
        validation_misses=score.misses if len(validation) else None,
        train_seconds=round(float(max(member.seconds for member in members)), 3),
        precision=fastest_precision(),
    )
