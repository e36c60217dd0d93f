"""Pictures of handwriting that the project draws itself, for its notebook, tests and benchmark."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from digit_recognizer.handwriting import strokes
from digit_recognizer.handwriting.shapes import Patch, join

Colour = tuple[int, int, int]


def write(
    text: str, *, height: int = 90, pen: float = 6, gap: int = 18, seed: int = 0
) -> np.ndarray:
    """A mask of `text`, which is digits and newlines."""
    random = np.random.default_rng(seed)
    shapes = [[random.choice(strokes.DIGITS[int(each)]) for each in line] for line in text.split()]
    lines = [
        in_a_row([strokes.draw(shape, random, height, pen) for shape in line], gap, random)
        for line in shapes
    ]
    return join(Patch(line, 0, int(1.7 * height * n)) for n, line in enumerate(lines)).mask


def in_a_row(masks: Sequence[np.ndarray], gap: int, random: np.random.Generator) -> np.ndarray:
    """Side by side on an unsteady line, with `gap` between the boxes. Below zero, they overlap."""
    patches, left = [], 0
    for mask in masks:
        patches.append(Patch(mask, left, int(len(mask) * random.uniform(-0.56, -0.44))))
        left = patches[-1].right + gap
    return join(patches).mask


def photograph(
    mask: np.ndarray,
    *,
    ink: Colour = (30, 40, 120),
    paper: Colour = (235, 228, 210),
    margin: int = 50,
    ruled: int = 0,
    squared: int = 0,
    shadow: float = 0.35,
    seed: int = 0,
) -> Image.Image:
    """The mask as a phone would see it on paper. `ruled` and `squared` are the lines' spacing."""
    cover = np.pad(mask, margin).astype(np.float32)[..., None]
    height, width = cover.shape[:2]
    sheet = np.full((height, width, 3), paper, np.float32)
    line = np.multiply(paper, (0.55, 0.65, 0.8)).tolist()
    for y in range(7, height, ruled or squared) if ruled or squared else []:
        cv2.line(sheet, (0, y), (width, y + width // 50), line, 2)
    for x in range(11, width, squared) if squared else []:
        cv2.line(sheet, (x, 0), (x - height // 50, height), line, 2)
    down, across = np.indices((height, width))[..., None]
    light = 1 - shadow * np.clip((across + down / 2 - width / 2) / 12, 0, 1)
    scene = cv2.GaussianBlur((sheet + cover * (ink - sheet)) * light, (0, 0), 0.8)
    grain = np.random.default_rng(seed).normal(0, 3, scene.shape)
    return Image.fromarray(np.clip(scene + grain, 0, 255).astype(np.uint8))
