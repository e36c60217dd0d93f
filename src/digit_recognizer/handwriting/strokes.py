"""Synthetic handwriting: ways of writing that MNIST lacks, and marks that are not digits.

A shape is strokes, separated by `|`. A stroke is points, each an x and a y from 0 to 9, with y
downwards. One that starts with `~` is a curve through its points; the others are straight.
"""

from functools import cache

import cv2
import numpy as np
from scipy.interpolate import CubicSpline

from digit_recognizer.handwriting.shapes import Patch

_RING = "~50 21 14 28 59 88 94 81 50"
DIGITS = {
    0: [_RING, f"{_RING}|80 29", f"{_RING}|72 37", f"{_RING} 31", "~40 12 16 39 79 96 82 50 22",
        "~41 14 18 49 88 94 71 40", "~61 30 13 17 49 87 93 70"],
    1: ["50 59", "23 60 69", "15 60 69", "32 50 59", "~16 43 60|60 69", "18 60 69",
        "17 60 79", "23 50 59|19 99", "32 50 59|29 89", "31 50 59|39 79", "14 50 59|19 89",
        "~24 42 60|60 49"],
    2: ["~12 31 50 82 74 47 19|19 99", "~22 40 71 74 38 19|~19 48 79 98", "~11 50 82 55 19|19 98",
        "~22 50 82 66 39 18 37 68 99", "~23 21 50 81 73 19|19 89", "~20 60 72 46 19|~19 59 98"],
    3: ["~11 50 82 63 44|~44 75 87 59 18", "10 80 44|~44 75 87 59 18", "~20 60 72 34|~34 76 68 19",
        "~22 31 60 82 54|~54 85 88 49 17", "~20 70 82 34|~34 74 96 78 29"],
    4: ["60 16 96|60 69", "20 15 95|70 79", "40 16 96|63 69", "20 24 74|70 79", "70 06 96|70 79",
        "~20 13 35 74|80 69", "50 17 96|64 59", "30 16 85|61 69", "50 16 56|72 69",
        "30 15 55|70 69", "~40 15 46 95|72 59"],
    5: ["80 20 24|~24 53 85 87 59 18", "30 24|~24 54 76 58 19|40 90", "90 30 14|~14 54 86 78 49 18",
        "21 24|~24 64 86 69 28|31 80", "80 20 24|~24 64 85 88 69 19", "~90 40 33 65 67 39 18"],
    6: ["~70 32 15 28 59 87 75 45 17", "~81 50 22 16 39 79 86 54 16", "~60 24 27 49 77 65 37",
        "~70 31 15 28 59 88 86 56 48", "~50 23 16 39 78 75 46 49"],
    7: ["10 90 49", "10 90 49|35 95", "10 80 59|25 95", "12 10 90 49", "12 10 80 49|35 85",
        "~11 30 51 80|80 49|25 84", "10 80 79", "10 80|~80 64 59|34 84", "13 20 80 69",
        "~22 40 71 75 69|35 95"],
    8: ["~50 21 23 54 86 88 59 28 26 54 83 81 50", "~50 21 23 54 83 81 50|~54 16 18 59 98 96 54",
        "~71 40 22 55 77 49 27 55 81", "~70 30 22 65 78 39 17 54 90"],
    9: ["~81 50 21 23 54 82|81 89", "~82 50 21 23 55 83|~82 86 68 49 18",
        "~71 40 12 24 53 71|71 59", "~81 50 12 35 74 81|~81 85 68 29",
        "~72 50 22 34 73|~72 76 69 39 27"],
}  # fmt: skip

# Letters that are written just as a digit is, such as O, l, S, Z, b, g and q, are left out.
NOT_DIGITS = [
    "09 50 99|26 86", "10 19|~10 60 72 54 14|~14 75 87 69 19", "~81 50 21 14 28 59 88",
    "90 10 19 99|14 74", "90 20 29|24 74", "10 19|90 99|15 95", "20 29|80 25 89", "20 29 89",
    "09 10 56 90 99", "19 10 99 90", "20 29|~20 60 82 64 25", "20 29|~20 60 82 64 24|34 89",
    "00 90|50 59", "~10 16 39 79 96 90", "10 59 90", "00 29 53 79 90", "10 99|90 19",
    "10 54 90|54 59", "~82 40 13 17 49 86|80 88 99", "80 89|~86 54 26 28 59 87",
    "~15 65 83 50 22 16 49 88", "~80 50 42 49|14 74", "20 29|~26 54 75 79", "20 29|73 26 79",
    "01 09|~04 21 43 49|~44 71 93 99", "11 19|~14 51 83 89", "21 29|~25 42 61 82",
    "~40 47 59 88|13 83", "~11 17 49 86|81 89", "20 55|90 39", "~70 76 59 28 16|30 90",
    f"{_RING}|56 99", "10 19|~10 61 94 78 19",
    "05 95", "05 95|50 59", "03 93|07 97", "05 39 90", "80 15 89", "09 50 99 09",
    "30 29|70 69|03 93|06 96", "59 15 02 20 53 70 92 85 59", "19 50 89 03 93 19",
]  # fmt: skip


def draw(shape: str, random: np.random.Generator, height: int = 90, pen: float = 0) -> np.ndarray:
    """The shape as a shaky hand might write it: a mask, cropped to the ink."""
    wobble = random.normal(0, 0.28, (10, 10, 2))  # The same at a point that strokes share.
    paths = []
    for stroke in shape.split("|"):
        x, y = np.array([list(point) for point in stroke.lstrip("~").split()], int).T
        points = np.column_stack([x, y]) + wobble[x, y]
        paths.append(_through(len(points), stroke.startswith("~")) @ points)
    return _ink(paths, random, height, pen)


def scribble(random: np.random.Generator, height: int = 90) -> np.ndarray:
    """A tangle, a zigzag or a spiral."""
    count, kind = int(random.integers(7, 16)), random.integers(4)
    points, along = random.uniform(0, 9, (count, 2)), np.linspace(0, 1, count)
    if kind == 0:
        points = np.column_stack([14 * along, np.arange(count) % 2 * 7]) + points / 5
        points = points[:, :: random.choice([1, -1])]
    if kind == 1:
        turn = np.arange(count + 4) * 1.2
        points = np.column_stack([np.cos(turn), np.sin(turn)]) * turn[:, None] + points[0]
    return _ink(
        [_through(len(points), bool(kind % 2 or random.random() < 0.5)) @ points],
        random,
        height,
        random.uniform(2, 8),
    )


@cache
def _through(count: int, curved: bool) -> np.ndarray:
    """The matrix that turns `count` points into many along the line or curve through them."""
    knots, along = np.arange(count), np.linspace(0, count - 1, 8 * count - 7)
    if curved:
        return CubicSpline(knots, np.eye(count), bc_type="natural")(along)
    return np.maximum(0, 1 - abs(along[:, None] - knots))


def _ink(
    paths: list[np.ndarray], random: np.random.Generator, height: int, pen: float
) -> np.ndarray:
    waves, phases = random.normal(0, 0.35, (2, 2)), random.uniform(0, 7, 2)
    lean = np.array(
        [[random.uniform(0.5, 1.05), random.normal(0, 0.06)], [random.normal(-0.08, 0.13), 1]]
    )
    paths = [(path + 0.4 * np.sin(path @ waves + phases)) @ lean for path in paths]
    corner, extent = np.concatenate(paths).min(axis=0), np.ptp(np.concatenate(paths), axis=0)
    width = max(1, round(pen or height * random.uniform(0.03, 0.16)))
    scale = height / max(extent[1], extent[0] / 2)
    canvas = np.zeros((extent[::-1] * scale).astype(int) + 2 * width + 2, np.uint8)
    lines = [np.rint((path - corner) * scale + width).astype(np.int32) for path in paths]
    cv2.polylines(canvas, lines, False, 1, width)
    return Patch.of(canvas).mask
