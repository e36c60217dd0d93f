"""Scoring a run honestly: only on images that it did not train on."""

from digit_recognizer.console import say
from digit_recognizer.data.digits import Digits
from digit_recognizer.errors import InputError
from digit_recognizer.runs.run import Run
from digit_recognizer.scores import Score


def unseen(run: Run, digits: Digits) -> Digits:
    seen = run.has_seen(digits.images)
    if seen.all():
        raise InputError(
            f"The run trained on all {len(digits):,} of these images, so none is left to score."
        )
    if seen.any():
        say(f"Left out {seen.sum():,} of the {len(digits):,} images: the run trained on them.")
    return digits[~seen]


def evaluate(run: Run, digits: Digits) -> Score:
    digits = unseen(run, digits)
    return Score(digits.answers, run.predict(digits.images).argmax(1))
