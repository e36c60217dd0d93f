"""One digit's ink, made into a 28 x 28 image in the way that MNIST's were."""

import cv2
import numpy as np

from digit_recognizer.data.digits import SIDE, Images
from digit_recognizer.handwriting.shapes import Patch, stroke_width

_FINE = 3  # Strokes are evened at three times the final resolution.
_BOX = 20 * _FINE
_STROKE = 2.4 * _FINE  # about MNIST's usual width


def as_image(ink: np.ndarray) -> Images:
    """Even the stroke width, fit the ink into 20 x 20, and centre it by its mass."""
    patch = Patch.of(ink)
    stroke = stroke_width(patch.mask)
    # Thickening a thin stroke makes the digit larger, so room is left for it.
    scale = min(_BOX / patch.size, (_BOX - _STROKE) / max(patch.size - stroke, 1))
    size = max(1, round(patch.width * scale)), max(1, round(patch.height * scale))
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    small = cv2.resize(patch.mask.astype(np.float32), size, interpolation=how)
    least_ink = min(0.5, 0.4 * stroke * scale, small.max())
    paper = np.pad(small < least_ink, _FINE * 2, constant_values=True)

    distance = cv2.distanceTransform(paper.astype(np.uint8), cv2.DIST_L2, 3)
    growth = max(0, _STROKE - max(1, stroke * scale)) / 2
    fine = np.clip(growth + 1 - distance, 0, 1)

    mass = cv2.moments(fine)
    middle = (SIDE * _FINE - 1) / 2
    move = [[1, 0, middle - mass["m10"] / mass["m00"]], [0, 1, middle - mass["m01"] / mass["m00"]]]
    centred = cv2.warpAffine(fine, np.array(move), (SIDE * _FINE, SIDE * _FINE))
    image = cv2.resize(centred, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    return np.rint(255 * image).astype(np.uint8)
