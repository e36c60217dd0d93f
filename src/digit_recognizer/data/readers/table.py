"""CSV and other text tables, with an image in each row."""

from itertools import islice

import numpy as np

from digit_recognizer.data.digits import PIXELS, SIDE, Digits
from digit_recognizer.data.readers.columns import Columns, find_columns
from digit_recognizer.data.readers.files import File, limit_images
from digit_recognizer.data.readers.lines import Line, table_lines
from digit_recognizer.data.readers.values import (
    Describe,
    as_labels,
    as_numbers,
    as_pixels,
    scale_of,
)
from digit_recognizer.errors import InputError

_BLOCK = 256  # rows parsed at once: few enough to stay in the CPU's cache


def read_table(file: File) -> Digits:
    columns = find_columns(file)
    label = [] if columns.label is None else [columns.label]
    lines = islice(table_lines(file), int(columns.has_header), None)
    pixels, labels, scale = bytearray(), [], None  # A bytearray grows without a second copy.
    while block := list(islice(lines, _BLOCK)):
        limit_images(file, len(pixels) // PIXELS + len(block))
        _require_whole_rows(file, block, columns)
        ink, answers = np.hsplit(_parse(block, [*columns.pixels, *label]), [PIXELS])
        scale = _same_scale(file, block, scale, scale_of(ink))
        pixels += as_pixels(ink, scale, _describer(file, block, columns, columns.pixels)).data
        if label:
            labels.append(as_labels(answers, _describer(file, block, columns, label)))
    images = np.frombuffer(pixels, np.uint8).reshape(-1, SIDE, SIDE)
    return Digits(images, np.concatenate(labels).ravel() if label else None)


def _require_whole_rows(file: File, block: list[Line], columns: Columns) -> None:
    expected = len(columns.names)
    for line in block:
        if (width := line.width) < expected:
            raise InputError(
                f"{file}, line {line.number} is incomplete: it has {width} of {expected} values, "
                f"so {columns.names[width]} is empty or missing."
            )
        if width > expected:
            raise InputError(
                f"{file}, line {line.number} has {width} values, which is too many: "
                f"the last of its {expected} columns is {columns.names[-1]}."
            )


def _parse(block: list[Line], wanted: list[int]) -> np.ndarray:
    """The numbers in the `wanted` columns, with NaN for a cell that holds none."""
    rows = [line.text for line in block]
    # Integers parse twice as fast. Asked for them, NumPy before 2.3 would read 0.5 as 0.
    whole = not "".join(rows).encode(errors="replace").translate(None, b"0123456789,")
    try:
        kind = np.int32 if whole else float
        return np.loadtxt(rows, kind, comments=None, delimiter=",", usecols=wanted, ndmin=2)
    except ValueError:
        cells = np.array([line.cells for line in block], object)[:, wanted]
        return as_numbers(cells.ravel()).reshape(cells.shape)


def _same_scale(file: File, block: list[Line], before: int | None, now: int | None) -> int | None:
    if (before, now) == (1, 255) and len(block) == _BLOCK:
        raise InputError(
            f"{file}: the pixels run from 0 to 255 at first, "
            f"but from 0 to 1 around line {block[-1].number}."
        )
    return before or now


def _describer(file: File, block: list[Line], columns: Columns, positions: list[int]) -> Describe:
    def describe(row: int, column: int) -> str:
        line, position = block[row], positions[column]
        cell = line.cells[position]
        value = repr(cell[:30]) if cell else "empty"
        return f"{file}, line {line.number}: {columns.names[position]} is {value}"

    return describe
