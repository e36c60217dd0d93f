"""idx files, as MNIST and EMNIST are published, and NumPy's arrays, as Keras saves MNIST."""

import math
import re
import struct
from tokenize import TokenError
from typing import IO

import numpy as np

from digit_recognizer.data.digits import CLASSES, PIXELS, SIDE, Digits, Images, Labels
from digit_recognizer.data.readers.files import File, limit_bytes, limit_images, opened, siblings
from digit_recognizer.data.readers.values import as_labels, as_pixels, scale_of
from digit_recognizer.errors import InputError

MARKS = (b"\0\0\x08", b"\x93NUMPY")
_IMAGE_SHAPES = ((SIDE, SIDE), (PIXELS,), (SIDE, SIDE, 1), (1, SIDE, SIDE))
_BLOCK = 4096  # images checked at once


def read_arrays(file: File) -> Digits:
    """The images in `file`, with the labels in the file that is named to match it."""
    images = _read_images(file)
    labels = _labels_file(file)
    return Digits(images, _read_labels(labels, len(images)) if labels else None)


def holds_labels(file: File) -> bool:
    words = _words(file)
    return words[-1:] != ["csv"] and not {"labels", "y"}.isdisjoint(words)


def _words(file: File) -> list[str]:
    """A name's words, whichever of dashes, dots and compression it was published with."""
    return [word for word in re.findall(r"[^\W_]+", file.name.lower()) if word != "gz"]


def _labels_file(file: File) -> File | None:
    partner = {"images": "labels", "idx3": "idx1", "x": "y"}
    wanted = [partner.get(word, word) for word in _words(file)]
    return next(
        (each for each in siblings(file) if _words(each) == wanted and each.is_file()), None
    )


def _read_images(file: File) -> Images:
    values = _read_array(file)
    if values.ndim == 1:
        raise InputError(f"{file} holds labels, not images. Give the images file beside it.")
    if values.shape[1:] not in _IMAGE_SHAPES:
        raise InputError(f"{file} has the shape {values.shape}, but images are {SIDE} x {SIDE}.")
    values = values.reshape(-1, SIDE, SIDE)
    blocks = {start: values[start : start + _BLOCK] for start in range(0, len(values), _BLOCK)}
    scale = next(filter(None, map(scale_of, blocks.values())), None)
    images = np.empty(values.shape, np.uint8)
    for start, block in blocks.items():

        def describe(image: int, row: int, column: int, start: int = start) -> str:
            value = values[start + image, row, column]
            return f"{file}: image {start + image}, row {row}, column {column} is {value}"

        images[start : start + _BLOCK] = as_pixels(block, scale, describe)
    return images


def _read_labels(file: File, count: int) -> Labels:
    values = _read_array(file)
    one_hot = values.shape == (count, CLASSES) and np.isin(values, (0, 1)).all()
    if one_hot and (values.sum(1) == 1).all():
        values = values.argmax(1)
    if values.shape not in ((count,), (count, 1)):
        raise InputError(f"{file} has the shape {values.shape}, but there are {count:,} images.")
    return as_labels(values.ravel(), lambda row: f"{file}: label {row} is {values[row]}")


def _read_array(file: File) -> np.ndarray:
    """Read the header first, so that a file that claims too much is refused unread."""
    with opened(file) as stream:
        try:
            shape, by_columns, kind = _read_header(stream)
        except (struct.error, ValueError, SyntaxError, TokenError, TypeError) as error:
            raise InputError(f"{file} does not start as an idx or npy file does.") from error
        if kind.kind not in "buif" or not shape or min(shape) < 0:
            raise InputError(f"{file} does not hold an array of numbers.")
        size = math.prod(shape) * kind.itemsize
        limit_images(file, shape[0])
        limit_bytes(file, size)
        body = stream.read(size)
        if len(body) < size or stream.read(1):
            how = "shorter" if len(body) < size else "longer"
            raise InputError(f"{file} is {how} than its header says: {size:,} bytes of values.")
        return np.frombuffer(body, kind).reshape(shape, order="F" if by_columns else "C")


def _read_header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    mark, dimensions = struct.unpack("3sB", stream.read(4))
    if mark == MARKS[0]:
        return struct.unpack(f">{dimensions}I", stream.read(4 * dimensions)), False, np.dtype("u1")
    stream.seek(0)
    np.lib.format.read_magic(stream)
    return np.lib.format.read_array_header_1_0(stream)
