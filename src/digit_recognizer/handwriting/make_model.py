"""Train the model that `digits read` ships with.

    python -m digit_recognizer.handwriting.make_model MNIST_DIR

It learns from MNIST's training set and from synthetic strokes, all prepared as a photo's digits
are. For a letter, a scribble, two digits or half of one, it learns to prefer no digit at all,
which is how the reader knows where one digit ends.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import typer

from digit_recognizer.atomic import replacing
from digit_recognizer.data.digits import CLASSES, NOT_A_DIGIT, Digits
from digit_recognizer.data.load import load_labelled
from digit_recognizer.handwriting import strokes
from digit_recognizer.handwriting.glyph import as_image
from digit_recognizer.handwriting.read import MODEL
from digit_recognizer.handwriting.shapes import Patch, join
from digit_recognizer.recipes.recipe import Augmentation
from digit_recognizer.recipes.tuned import DEFAULT, HEAD, block

RECIPE = replace(
    DEFAULT,
    name="handwriting",
    network=(
        *block(32, 5, stride=2, pad=True),
        *block(64, 3),
        *block(64, 3, stride=2, pad=True),
        *block(96, 3),
        *block(128, 3),
        *HEAD,
    ),
    label_smoothing=0.005,
    augmentation=Augmentation(
        rotation=12, zoom=0.12, shear=0.2, shift=1, elastic=1.2, stroke=0.8, ease_off=0.2
    ),
    epochs=8,
    hard_share=0,  # What is not a digit always has a high loss, and would crowd out the rest.
)


def lessons(mnist: Digits, random: np.random.Generator) -> Digits:
    """About three images for each of MNIST's."""
    images, labels = zip(
        *((as_image(ink), n) for ink, n in _inks(mnist, random) if ink.any()), strict=True
    )
    return Digits(np.array(images), np.array(labels))


def _inks(mnist: Digits, random: np.random.Generator) -> Iterator[tuple[np.ndarray, int]]:
    def enlarged(row: int) -> np.ndarray:
        image = cv2.resize(mnist.images[row], None, fx=4.5, fy=4.5, interpolation=cv2.INTER_CUBIC)
        return Patch.of(image > random.uniform(0.35, 0.7) * image.max()).mask

    def synthetic(label: int) -> np.ndarray:
        return strokes.draw(random.choice(strokes.DIGITS[label]), random)

    def any_digit() -> tuple[np.ndarray, int]:
        row = int(random.integers(len(mnist)))
        label = int(mnist.answers[row])
        return enlarged(row) if random.random() < 0.6 else synthetic(label), label

    for row, label in enumerate(mnist.answers):
        yield enlarged(row), label
        if random.random() < 0.8:
            other = int(random.integers(CLASSES))
            yield synthetic(other), other
        if random.random() < 0.35:
            ink, other = any_digit()
            yield _blemished(ink, random), other
        if random.random() < 0.25:
            ink, other = any_digit()
            yield _cut_from(ink, any_digit()[0], random), other
        if random.random() < 0.3:
            yield strokes.draw(random.choice(strokes.NOT_DIGITS), random), NOT_A_DIGIT
        if random.random() < 0.1:
            yield strokes.scribble(random), NOT_A_DIGIT
        if random.random() < 0.55:
            yield _side_by_side(any_digit()[0], any_digit()[0], random), NOT_A_DIGIT
        if random.random() < 0.15:
            ink, _ = any_digit()
            # Only left parts, and wide ones: the right of an 8 is a good 3, and any sliver is a 1.
            part = Patch.of(ink[:, : int(ink.shape[1] * random.uniform(0.35, 0.55))])
            if part.width > 0.3 * part.height:
                yield part.mask, NOT_A_DIGIT


def _side_by_side(first: np.ndarray, second: np.ndarray, random: np.random.Generator) -> np.ndarray:
    scale = random.uniform(0.6, 1.5)
    second = cv2.resize(second.astype(np.uint8), None, fx=scale, fy=scale) > 0
    overlap = min(random.integers(-18, 12), first.shape[1] // 4, second.shape[1] // 4)
    drop = (len(first) - len(second)) // 2 + int(random.normal(0, 7))
    return join([Patch(first, 0, 0), Patch(second, first.shape[1] - int(overlap), drop)]).mask


def _cut_from(ink: np.ndarray, neighbour: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """As a cut between two digits leaves one: a little short, or with a sliver of the other."""
    side = int(random.choice([1, -1]))
    ink, neighbour = ink[:, ::side], neighbour[:, ::side]
    width = ink.shape[1]
    beside = Patch(
        neighbour, width - int(random.integers(1 + width // 6)), int(random.normal(0, 6))
    )
    pair = join([Patch(ink, 0, 0), beside]).mask
    return pair[:, : int(width * random.uniform(0.88, 1.12)) + 1][:, ::side]


def _blemished(ink: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """As real pictures leave a digit: stretched, and perhaps broken or beside a stray mark."""
    height = len(ink)
    stretch = random.uniform(0.65, 1.45)
    size = max(1, round(ink.shape[1] * stretch)), height
    canvas = np.pad(cv2.resize(ink.astype(np.uint8), size), 12)
    y, x = random.choice(np.argwhere(canvas)).tolist() if canvas.any() else (0, 0)
    match random.integers(4):
        case 0:  # where a ruled line was taken out
            canvas[y : y + random.integers(2, 7)] = 0
        case 1:  # where the pen skipped
            cv2.circle(canvas, (x, y), int(random.integers(4, 9)), 0, -1)
        case 2:  # a speck, or a scrap of a neighbour
            x, y = int(random.choice([8, canvas.shape[1] - 8])), int(random.integers(height)) + 12
            cv2.line(
                canvas, (x, y), (x + int(random.integers(-6, 7)), y + int(random.integers(9))), 1, 6
            )
    return canvas > 0


def main(mnist_dir: Path) -> None:
    from digit_recognizer.training.train import train

    digits = lessons(load_labelled(mnist_dir), np.random.default_rng(0))
    # The run is not kept: its images are altered, so the leak guard would not know them as MNIST's.
    with TemporaryDirectory() as folder, replacing(Path(str(MODEL))) as scratch:
        run = train(RECIPE, digits, digits[:0], folder)
        scratch.write_bytes((run.folder / "model.onnx").read_bytes())


if __name__ == "__main__":
    typer.run(main)
