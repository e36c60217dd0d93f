"""Scoring a run's checkpoints from a second process, while it trains."""

import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from digit_recognizer.data.digits import Digits
from digit_recognizer.errors import TrainingError
from digit_recognizer.runs.checkpoints import Checkpoints
from digit_recognizer.runs.evaluate import unseen
from digit_recognizer.runs.record import is_training
from digit_recognizer.runs.run import Run
from digit_recognizer.scores import Score
from digit_recognizer.training.model import build_model

_START_SECONDS = 30  # How long a trainer may take to load its data and take up the run.
_STOP_SECONDS = 5  # How long one that was seen at work may be gone.


def watch(folder: Path, digits: Digits) -> Iterator[tuple[int, int, Score]]:
    """Give the member, the step and the score of each new checkpoint, until training ends."""
    deadline = time.monotonic() + _START_SECONDS
    while not (folder / "trained_on.npy").exists() and time.monotonic() < deadline:
        time.sleep(0.2)
    run = Run(folder)
    if run.finished:
        return
    digits = unseen(run, digits)
    batches = np.array_split(digits.images, len(digits) // 500 + 1)
    model_of: Any = cache(lambda member: build_model(run.recipe, member))

    scored = dict.fromkeys(range(run.recipe.members), 0)
    while not run.finished:
        for member, last in scored.items():
            store = Checkpoints(folder, member)
            for step in [step for step in store.steps() if step > last]:
                scored[member] = step
                try:
                    model_of(member).set_weights(store.load(step).weights)
                except FileNotFoundError:  # Training is ahead, and has removed it.
                    continue
                outputs = np.concatenate(list(map(model_of(member).predict_on_batch, batches)))
                yield member, step, Score(digits.answers, outputs.argmax(1))
        if is_training(folder):
            deadline = time.monotonic() + _STOP_SECONDS
        elif not run.finished and time.monotonic() > deadline:
            raise TrainingError(f"Training in {folder} stopped before it finished.")
        time.sleep(0.1)
