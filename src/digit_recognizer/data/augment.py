"""Random changes to images that leave them the same digits."""

import cv2
import numpy as np

from digit_recognizer.data.digits import PIXELS, SIDE, Images
from digit_recognizer.recipes.recipe import Augmentation

_KNOTS = 4  # An elastic bend is a blend of 4 x 4 smooth bumps.
_FRAMED = SIDE + 2
_MOST_AT_ONCE = 1024  # OpenCV's remap takes pictures up to 32,767 rows tall.


def _shapes() -> np.ndarray:
    """Each row is one pattern over the 784 pixels: x, y, a constant, then the bumps."""
    line = np.arange(SIDE) - (SIDE - 1) / 2
    y, x = np.meshgrid(line, line, indexing="ij")
    bump = np.exp(-(((line - np.linspace(-9, 9, _KNOTS)[:, None]) / 5) ** 2))
    bumps = np.einsum("ay,bx->abyx", bump, bump)
    patterns = [x, y, np.ones_like(x), *bumps.reshape(-1, SIDE, SIDE)]
    return np.reshape(patterns, (-1, PIXELS)).astype(np.float32)


_SHAPES = _shapes()


def augment(
    images: Images, limits: Augmentation, random: np.random.Generator, strength: float = 1.0
) -> Images:
    """Change each image in its own way. The batch is handled as one tall picture, for speed."""
    count = len(images)
    if count > _MOST_AT_ONCE:
        halves = np.array_split(images, 2)
        return np.concatenate([augment(half, limits, random, strength) for half in halves])

    def draw(limit: float, *shape: int) -> np.ndarray:
        return random.uniform(-1, 1, (*shape, count)) * limit * strength

    framed = np.zeros((count, _FRAMED, _FRAMED), np.uint8)  # The frame keeps neighbours apart.
    framed[:, 1:-1, 1:-1] = images
    if limits.stroke:
        framed = _change_strokes(framed, draw(limits.stroke))

    # Turning, zooming, shearing, shifting and bending are all sums of the same few patterns,
    # so one matrix product says where every output pixel is to be read from.
    angle, shear = np.radians(draw(limits.rotation)), draw(limits.shear)
    cos, sin = np.cos(angle), np.sin(angle)
    linear = np.array([[cos, shear * cos - sin], [sin, shear * sin + cos]])
    linear *= 1 + draw(limits.zoom, 2)
    offset = draw(limits.shift, 2, 1) + (_FRAMED - 1) / 2
    weights = np.concatenate([linear, offset, draw(limits.elastic, 2, _KNOTS**2)], axis=1)
    source = weights.transpose(0, 2, 1).astype(np.float32, order="C") @ _SHAPES
    x, y = np.clip(source, 0, _FRAMED - 1, out=source)
    y += np.arange(count, dtype=np.float32)[:, None] * _FRAMED
    warped = cv2.remap(framed.reshape(-1, _FRAMED), x, y, cv2.INTER_LINEAR)
    return np.asarray(warped, np.uint8).reshape(images.shape)


def _change_strokes(images: Images, widening: np.ndarray) -> Images:
    """Blend each image towards its dilated or its eroded self."""
    tall, cross = images.reshape(-1, _FRAMED), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    thick, thin = (change(tall, cross).reshape(images.shape) for change in (cv2.dilate, cv2.erode))
    target = np.where(widening[:, None, None] > 0, thick, thin)
    share = np.abs(widening, dtype=np.float32)[:, None, None] / 2  # A stroke has two edges.
    return (images + share * (target.astype(np.float32) - images)).astype(np.uint8)
