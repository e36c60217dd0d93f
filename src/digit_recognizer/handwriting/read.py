"""Reading the digits in pictures."""

import io
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from math import prod
from typing import IO, Any

import numpy as np
from PIL import Image

from digit_recognizer.data.digits import SIDE, Images, Probabilities
from digit_recognizer.errors import InputError
from digit_recognizer.handwriting.ink import find_ink
from digit_recognizer.handwriting.layout import find_lines
from digit_recognizer.handwriting.picture import (
    SUFFIXES,
    Picture,
    from_array,
    from_image,
    open_picture,
)
from digit_recognizer.handwriting.segment import Glyph, segment
from digit_recognizer.handwriting.shapes import Patch
from digit_recognizer.places import resolve
from digit_recognizer.runs.network import Network
from digit_recognizer.runs.run import Run

MODEL = files("digit_recognizer.handwriting") / "model.onnx"
SURE = 0.9  # A lower confidence is marked unsure.
MAX_MARKS = 1000
_CUT_TRUST = 0.88  # An M or a scribble can be cut into convincing digits too.

Source = str | os.PathLike[str] | IO[bytes] | Image.Image | np.ndarray
Model = str | os.PathLike[str] | Run | None


@dataclass(frozen=True, eq=False)
class Digit:
    value: int
    confidence: float
    line: int
    box: tuple[int, int, int, int]  # left, top, right and bottom, in the upright picture's pixels
    probabilities: Probabilities = field(repr=False)
    image: Images = field(repr=False)  # what the network saw

    @property
    def sure(self) -> bool:
        return self.confidence >= SURE


@dataclass(frozen=True, eq=False)
class Reading:
    path: str
    digits: list[Digit]
    picture: Picture = field(repr=False)

    @property
    def text(self) -> str:
        """The digits in reading order, with a newline between lines."""
        lines = dict.fromkeys(digit.line for digit in self.digits)
        return "\n".join("".join(str(d.value) for d in self.digits if d.line == n) for n in lines)

    @property
    def confidence(self) -> float:
        """That all of `text` is right."""
        return prod(digit.confidence for digit in self.digits) if self.digits else 0.0

    @property
    def sure(self) -> bool:
        return self.confidence >= SURE

    def to_json(self) -> dict[str, Any]:
        digits = [
            {"digit": d.value, "confidence": round(d.confidence, 4), "line": d.line, "box": d.box}
            for d in self.digits
        ]
        whole = {"text": self.text, "confidence": round(self.confidence, 4), "sure": self.sure}
        return {"path": self.path, **whole, "digits": digits}

    def __str__(self) -> str:
        # A tab or a newline in a file's name must not pass for another column or picture.
        path = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in self.path)
        columns = [path, self.text.replace("\n", " ") or "no digit found", f"{self.confidence:.3f}"]
        return "\t".join(columns + ["unsure"] * (bool(self.digits) and not self.sure))


def read(*sources: Source, model: Model = None) -> list[Reading]:
    """A reading for each file, PIL image or array, and for each picture in a folder.

    `model` is a run of yours. It then names the digits that the built-in model has found.
    """
    readings = []
    for reading in read_each(sources, model):
        if isinstance(reading, InputError):
            raise reading
        readings.append(reading)
    return readings


def read_each(sources: Iterable[Source], model: Model = None) -> Iterator[Reading | InputError]:
    """As `read`, one at a time, and with an error in the place of a picture that is unreadable."""
    run = model if model is None or isinstance(model, Run) else Run(model)
    if run:  # A bad model is one error, not one for each picture.
        run.predict(np.zeros((0, SIDE, SIDE), np.uint8))
    for source in sources:
        found = _pictures_in(source)
        if not found:
            yield InputError(f"{source} holds no pictures.")
        for each in found:
            try:
                name, picture = _open(each)
                yield Reading(name, _read_digits(name, picture, run), picture.preview())
            except InputError as error:
                yield error


@cache
def _network() -> Network:
    return Network(MODEL.read_bytes())


def _pictures_in(source: Source) -> list[Source]:
    if not (isinstance(source, str | os.PathLike) and os.path.isdir(resolve(source))):  # noqa: PTH112
        return [source]
    inside = (file for file in sorted(resolve(source).rglob("*")) if not file.name.startswith("."))
    return [file for file in inside if file.suffix.lower() in SUFFIXES and not file.is_dir()]


def _open(source: Source) -> tuple[str, Picture]:
    if isinstance(source, np.ndarray):
        return "array", from_array(source, "The array")
    if isinstance(source, Image.Image):
        return "image", from_image(source, "The image")
    if isinstance(source, io.IOBase):
        return "file", open_picture(source, "The file")
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"A {type(source).__name__} is not a path, a PIL image or an array.")
    return str(source), open_picture(resolve(source), str(source))


def _read_digits(name: str, picture: Picture, run: Run | None) -> list[Digit]:
    ink, corner, scale = _ink_close_up(picture.colours)
    lines = find_lines(ink)
    if sum(map(len, lines)) > MAX_MARKS:
        raise InputError(
            f"{name} has more than {MAX_MARKS:,} separate marks. Crop it to the digits."
        )
    digits = []
    for number, glyphs in enumerate(_writing([segment(line, _network()) for line in lines])):
        for glyph in glyphs:
            answer = run.predict(glyph.image[None])[0] if run else glyph.probabilities
            # A user's run has never been shown a scribble, so the built-in model's doubt counts.
            confidence = min(answer.max(), glyph.probabilities.max()) * _CUT_TRUST**glyph.was_cut
            box = _box(glyph.patch, corner * picture.reduction, scale * picture.reduction)
            digits.append(
                Digit(int(answer.argmax()), float(confidence), number, box, answer, glyph.image)
            )
    return digits


def _box(patch: Patch, corner: np.ndarray, scale: float) -> tuple[int, int, int, int]:
    corners = np.array([[patch.left, patch.top], [patch.right, patch.bottom]]) * scale + corner
    left, top, right, bottom = np.rint(corners).astype(int).ravel().tolist()
    return left, top, right, bottom


def _writing(lines: list[list[Glyph]]) -> list[list[Glyph]]:
    """Beside lines of clear digits, a line with none is a word, or the grain of a desk."""
    lines = [line for line in lines if line]
    likeness = [
        np.mean([np.ptp(g.probabilities) / (1 + g.was_cut) for g in line]) for line in lines
    ]
    least = 0.4 if max(likeness, default=0) > 0.8 else 0
    return [line for line, value in zip(lines, likeness, strict=True) if value >= least]


def _ink_close_up(colours: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The ink, with the corner and scale of its place. Small writing gets a second, closer look."""
    ink, corner = find_ink(colours), np.zeros(2, int)
    scale = len(colours) / len(ink)
    patch = Patch.of(ink)
    if patch.area and scale > 1.2 and patch.height < 60:
        margin = 2 * patch.height
        corner = (np.maximum([patch.left - margin, patch.top - margin], 0) * scale).astype(int)
        right, bottom = int((patch.right + margin) * scale), int((patch.bottom + margin) * scale)
        view = colours[corner[1] : bottom, corner[0] : right]
        ink = find_ink(view)
        scale = len(view) / len(ink)
    return ink, corner, scale
