"""CSV and other text tables, with an image in each row."""

import io
from itertools import islice

import numpy as np
import pandas as pd

from digit_recognizer.data.digits import SIDE, Digits
from digit_recognizer.data.readers.columns import Columns, find_columns
from digit_recognizer.data.readers.files import File, limit_images
from digit_recognizer.data.readers.lines import Line, table_lines
from digit_recognizer.data.readers.values import Describe, as_labels, as_pixels, scale_of
from digit_recognizer.errors import InputError

_BLOCK = 256  # rows parsed at once: few enough to stay in the CPU's cache


def read_table(file: File) -> Digits:
    columns = find_columns(file)
    label = [] if columns.label is None else [columns.label]
    wanted = [*columns.pixels, *label]
    lines = islice(table_lines(file), int(columns.has_header), None)
    pixels, labels, scale = bytearray(), [], None  # A bytearray grows without a second copy.
    while block := list(islice(lines, _BLOCK)):
        limit_images(file, len(pixels) // SIDE**2 + len(block))
        _require_whole_rows(file, block, columns)
        values = _parse(block, columns, min(wanted), max(wanted))
        ink = values.take(np.subtract(columns.pixels, min(wanted)), axis=1)
        scale = _same_scale(file, block, scale, scale_of(ink))
        pixels += as_pixels(ink, scale, _describer(file, block, columns, columns.pixels)).data
        if label:
            column = values[:, [label[0] - min(wanted)]]
            labels.append(as_labels(column, _describer(file, block, columns, label)))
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


def _parse(block: list[Line], columns: Columns, first: int, last: int) -> np.ndarray:
    """The numbers in columns `first` to `last`, with NaN for a cell that holds none."""
    after = len(columns.names) - 1 - last
    rows = (line.text.split(",", first)[-1].rsplit(",", after)[0] for line in block)
    # pandas reads one long column several times as fast as it reads 785 short ones.
    cells = (",".join(rows) + ",").replace(",", "\n").encode(errors="replace")
    column = pd.read_csv(
        io.BytesIO(cells),
        names=["cell"],
        quoting=3,  # None: quotes are gone by now, and a stray one must not swallow cells.
        na_filter=False,
        skip_blank_lines=False,
        low_memory=False,
    )["cell"]
    if column.dtype.kind not in "iuf":
        column = pd.to_numeric(column.astype(str), errors="coerce").astype(float)
    return column.to_numpy().reshape(len(block), -1)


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
