"""Which columns of a table are its pixels and its label. What is unclear is refused."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import islice, product
from statistics import multimode

import numpy as np

from digit_recognizer.data.digits import CLASSES, PIXELS, SIDE
from digit_recognizer.data.readers.files import File
from digit_recognizer.data.readers.lines import Line, is_number, table_lines
from digit_recognizer.data.readers.values import as_numbers
from digit_recognizer.errors import InputError

_LABEL_NAME = re.compile(r"labels?|class|target|digit|y")
_ID_NAME = re.compile(
    r"|x|index|level_0|unnamed: ?\d+|(image|row)?[ _]?id|row(names?)?|file(name)?"
)
_NUMBERED_NAME = re.compile(r"(\D*)(\d{1,9})(?:\D(\d{1,9}))?")  # pixel7, V7, 7 or 7x7


@dataclass(frozen=True)
class Columns:
    names: list[str]
    has_header: bool
    pixels: list[int]  # positions, from the image's top left to its bottom right
    label: int | None


def find_columns(file: File) -> Columns:
    head = list(islice(table_lines(file), 6))
    if not head:
        raise InputError(f"{file} holds no table of digits, which has {PIXELS} pixels in each row.")
    if not _is_header(head[0]):
        width = max(multimode(line.width for line in head))  # The first row may be a damaged one.
        names = [f"column {position + 1}" for position in range(width)]
        return Columns(names, False, *_by_values(file, list(range(width)), has_header=False))
    if len(head) == 1:
        raise InputError(f"{file} has a header but no rows.")
    names = head[0].cells
    if _has_row_names(head):
        names.insert(0, "")
    return Columns(names, True, *_by_names(file, [name.lstrip("# ").lower() for name in names]))


def _is_header(line: Line) -> bool:
    """Words, or pandas's default names 0, 1, 2 ..., which soon outgrow any pixel."""
    cells = line.cells
    words = sum(bool(cell) and not is_number(cell) for cell in cells)
    return words > len(cells) / 2 or set(map(str, range(1, PIXELS))) <= set(cells)


def _has_row_names(head: list[Line]) -> bool:
    """R's write.table numbers its rows, and gives that column no place in the header."""
    header, *rows = head
    starts = [row.cells[0] for row in rows]
    one_wider = all(row.width == header.width + 1 for row in rows)
    return one_wider and len(rows) > 1 and _counts(as_numbers(starts))


def _counts(values: np.ndarray) -> bool:
    return bool(values[0] in (0, 1) and (np.diff(values) == 1).all())


def _by_names(file: File, names: list[str]) -> tuple[list[int], int | None]:
    numbered = _numbered_columns(file, names)
    labels = [position for position, name in enumerate(names) if _LABEL_NAME.fullmatch(name)]
    if len(labels) > 1:
        both = " and ".join(repr(names[position]) for position in labels)
        raise InputError(f"{file} has more than one label column: {both}. Keep one.")
    if len(numbered) > PIXELS and not labels:
        return _by_values(file, sorted(numbered), has_header=True)
    if len(numbered) != PIXELS:
        raise InputError(f"{file} has {len(numbered)} pixel columns, but an image has {PIXELS}.")
    for position in sorted(set(range(len(names))) - set(numbered)):
        if not (labels or _ID_NAME.fullmatch(names[position])):
            raise InputError(
                f"{file}: it is unclear whether the column {names[position]!r} holds labels. "
                "Name it 'label' if it does, and 'id' if it does not."
            )
    return numbered, labels[0] if labels else None


def _numbered_columns(file: File, names: list[str]) -> list[int]:
    """The positions of the largest family of numbered names, in the order of their numbers."""
    families = defaultdict(list)
    for position, name in enumerate(names):
        if match := _NUMBERED_NAME.fullmatch(name):
            prefix, *numbers = match.groups()
            families[prefix].append((tuple(int(n) for n in numbers if n), position))
    family = max(families.values(), key=len, default=[])
    family.sort()
    found = [numbers for numbers, _ in family]
    if len(found) >= PIXELS:
        first = found[0][0]
        in_a_row = [(first + offset,) for offset in range(len(found))]
        if found not in (in_a_row, list(product(range(first, first + SIDE), repeat=2))):
            raise InputError(f"{file}: the pixel columns' numbers repeat or have a gap.")
    return [position for _, position in family]


def _by_values(file: File, columns: list[int], *, has_header: bool) -> tuple[list[int], int | None]:
    """Tell an index and a label from the pixels when the columns have no telling names."""
    spare = len(columns) - PIXELS
    if spare not in (0, 1, 2):
        raise InputError(
            f"{file} has {len(columns)} columns of values, but an image has {PIXELS} pixels."
        )
    # Every row counts: in a sorted file, the first thousands of labels are all 0.
    rows = islice(table_lines(file), int(has_header), None)
    ends = [_ends(row.text, columns[0]) for row in rows]
    first, second, last = map(as_numbers, zip(*ends, strict=True))
    if spare == 0:
        for name, end, other in (("first", first, last), ("last", last, first)):
            if _is_digit(end) and len(set(end)) > 3 and end.mean() > 2 and not other.any():
                raise InputError(
                    f"{file}: the {name} column looks like labels, "
                    f"which leaves {PIXELS - 1} pixel columns, but an image has {PIXELS}."
                )
        return columns, None

    is_index = _counts(first) or len({end[0] for end in ends}) == len(ends) > CLASSES
    if spare == 2 and is_index:
        columns, first = columns[1:], second
    elif spare == 1 and is_index and len(ends) > CLASSES:
        return columns[1:], None

    if is_index == (spare == 2) or len(ends) == 1:
        # A corner pixel is blank, or else takes values that no label has.
        first_fits, last_fits = (
            end.any() and (not other.any() or (_is_digit(end) and not _is_digit(other)))
            for end, other in ((first, last), (last, first))
        )
        if len(columns) == PIXELS + 1 and first_fits != last_fits:
            return (columns[1:], columns[0]) if first_fits else (columns[:-1], columns[-1])
    raise InputError(
        f"{file} has {PIXELS + spare} unnamed columns, and it is unclear which are the "
        f"{PIXELS} pixels. Add a header such as label,pixel0,...,pixel{PIXELS - 1}."
    )


def _ends(text: str, start: int) -> tuple[str, str, str]:
    """A row's first two cells from `start` on, and its last."""
    cells = (text + "," * (start + 2)).split(",", start + 2)
    return cells[start], cells[start + 1], text.rpartition(",")[2]


def _is_digit(values: np.ndarray) -> bool:
    return bool(np.isin(values, range(CLASSES)).all())
