"""Any digits file in, `Digits` out."""

import os
from collections.abc import Callable

import numpy as np

from digit_recognizer.data.digits import SIDE, Digits
from digit_recognizer.data.locate import find_test_set, find_training_set
from digit_recognizer.data.readers import arrays
from digit_recognizer.data.readers.files import File, enter, opened
from digit_recognizer.data.readers.folders import read_folder
from digit_recognizer.data.readers.table import read_table
from digit_recognizer.errors import InputError
from digit_recognizer.places import resolve

Source = str | os.PathLike[str] | File
_ENOUGH_ONES = 1000  # to be sure which way up a whole data set is


def load_digits(source: Source) -> Digits:
    """Read a CSV, idx or npz file, or a folder of pictures. Of several sets: the training set."""
    file = _locate(source)
    if file.is_dir():
        digits = read_folder(file)
    else:
        with opened(file) as stream:
            is_array = stream.read(8).startswith(arrays.MARKS)
        digits = arrays.read_arrays(file) if is_array else read_table(file)
    if not len(digits):
        raise InputError(f"{file} holds no images.")
    return _upright(file, digits)


def load_test_digits(source: Source) -> Digits:
    """As `load_digits`, but of several sets, gives the test set."""
    if isinstance(source, str | os.PathLike):
        path = resolve(source)
        if (found := find_training_set(path)) != path:
            return load_digits(find_test_set(found) or found)
    return load_digits(source)


def load_labelled(source: Source, load: Callable[[Source], Digits] = load_digits) -> Digits:
    digits = load(source)
    if digits.labels is None:
        raise InputError(f"{source} has no labels, and this needs digits whose answers are known.")
    return digits


def _locate(source: Source) -> File:
    if isinstance(source, str | os.PathLike):
        file = find_training_set(resolve(source))
        # train.csv.zip, found in a folder, is an archive in its turn.
        return file if enter(file) is file else _locate(file)
    return source


def _upright(file: File, digits: Digits) -> Digits:
    """EMNIST stores its images transposed. Only the name, or 1s that lie flat, give that away."""
    ones = digits.images[:0] if digits.labels is None else digits.images[digits.labels == 1]
    flatness = None
    if len(ones) >= _ENOUGH_ONES:
        ink = ones[:_ENOUGH_ONES].sum(axis=0, dtype=float)
        offsets = (np.arange(SIDE) - (SIDE - 1) / 2) ** 2
        flatness = (1 + ink.sum(axis=0) @ offsets) / (1 + ink.sum(axis=1) @ offsets)
    if "emnist" in file.name.lower() and (flatness is None or flatness > 1):
        return Digits(np.ascontiguousarray(digits.images.transpose(0, 2, 1)), digits.labels)
    if flatness is not None and flatness > 2:
        raise InputError(
            f"The 1s in {file} lie on their side. If its images are stored transposed, "
            "as EMNIST's are, put 'emnist' in its name."
        )
    return digits
