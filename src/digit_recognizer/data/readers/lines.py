"""The lines of a text table, rewritten as plain comma-separated values."""

import csv
import io
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from charset_normalizer import from_bytes

from digit_recognizer.data.digits import PIXELS, SIDE
from digit_recognizer.data.readers.files import File, limit_bytes, opened
from digit_recognizer.errors import InputError

_LONGEST_LINE = 100_000
_TITLE_LINES = 50  # The table must start within this many lines.


class Line(NamedTuple):
    number: int
    text: str

    @property
    def cells(self) -> list[str]:
        return [cell.strip() for cell in self.text.split(",")]

    @property
    def width(self) -> int:
        return self.text.count(",") + 1


def is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def table_lines(file: File) -> Iterator[Line]:
    """From the header or first row on, without empty rows or empty cells at the end of a row."""
    lines = _read_lines(file)
    head = list(islice(lines, _TITLE_LINES))
    longest = max((line.text for line in head), key=len, default="")
    separator = next((mark for mark in ";\t|, " if longest.count(mark) > PIXELS / 2), ",")
    _refuse_other_kinds(file, head)
    started = False
    for number, text in chain(head, lines):
        line = Line(number, _plain(text, separator))
        started = started or line.width > SIDE or _is_short_row(line)
        if started and line.text:
            yield line
        elif not started and number == _TITLE_LINES:
            break


def _read_lines(file: File) -> Iterator[Line]:
    with opened(file) as stream:
        match = from_bytes(stream.read(2**16)).best()
        if match is None:
            raise InputError(f"{file} is not a digits file: it is neither text, idx nor npz.")
        stream.seek(0)
        text = io.TextIOWrapper(stream, match.encoding, errors="replace")
        size = 0
        for number, line in enumerate(iter(partial(text.readline, _LONGEST_LINE), ""), 1):
            if len(line) == _LONGEST_LINE:
                raise InputError(f"{file}, line {number} is far too long for a row of pixels.")
            size += max(len(line), PIXELS)  # Counted so, endless empty lines reach the limit soon.
            limit_bytes(file, size)
            # pandas would end a number at a NUL, and read what came before as the whole of it.
            yield Line(number, line.lstrip("\ufeff").replace("\0", "\ufffd"))


def _refuse_other_kinds(file: File, head: list[Line]) -> None:
    start = head[0].text.strip().lower().replace('"', "") if head else ""
    if start.startswith(("<!doctype", "<html", "<?xml", "<head")):
        raise InputError(f"{file} is a web page, not data. Sign in and download it again.")
    if start in (f"imageid{mark}label" for mark in ",;\t"):
        raise InputError(f"{file} is a submission: it holds answers, not images.")


def _is_short_row(line: Line) -> bool:
    """Numbers above the table are a damaged row, which must not be passed over as a title."""
    return line.width > 1 and all(map(is_number, line.cells))


def _plain(text: str, separator: str) -> str:
    # A comma inside a cell is a decimal comma, or part of a name.
    if '"' in text:
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
        text = ",".join(cell.replace(",", ".") for cell in cells)
    elif separator == " ":
        text = ",".join(text.replace(",", ".").split())
    elif separator != ",":
        text = text.replace(",", ".").replace(separator, ",")
    return text.rstrip(", \t\n")
