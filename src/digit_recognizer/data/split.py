"""Setting rows aside for validation."""

import numpy as np

from digit_recognizer.console import say
from digit_recognizer.data.digits import Digits, Labels
from digit_recognizer.errors import InputError


def split(digits: Digits, size: int, how: str = "stratified") -> tuple[Digits, Digits]:
    """Training and validation rows. No seed is used, so runs can be compared row by row."""
    labels, classes = digits.answers, len(np.unique(digits.answers))
    if not 0 <= size <= len(digits) - classes:
        raise InputError(
            f"validation_size cannot be {size:,}: there are {len(digits):,} rows, "
            "and each digit must keep one to train on."
        )
    if how != "stratified":
        cut = size if how == "first" else len(digits) - size
        parts = digits[:cut], digits[cut:]
        if all(len(np.unique(part.answers)) == classes for part in parts):
            return (parts[1], parts[0]) if how == "first" else parts
        if size:
            say(f"Taking the {how} rows would leave out a digit, so validation is drawn evenly.")

    # RandomState's stream is frozen, so a run resumes on the same rows under any NumPy.
    random = np.random.RandomState(0)
    order = random.permutation(len(digits))
    order = order[np.argsort(_place_in_class(labels[order]), kind="stable")]
    return digits[random.permutation(order[size:])], digits[random.permutation(order[:size])]


def _place_in_class(labels: Labels) -> np.ndarray:
    """From 0 to 1 along each class's rows. Its last row is at 1, so it is never taken."""
    places = np.empty(len(labels))
    for label, count in zip(*np.unique(labels, return_counts=True), strict=True):
        places[labels == label] = [*((np.arange(count - 1) + 0.5) / count), 1]
    return places
