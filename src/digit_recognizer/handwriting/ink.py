"""Telling ink from paper and shadows."""

import cv2
import numpy as np

from digit_recognizer.handwriting.dirt import find_dirt
from digit_recognizer.handwriting.ruling import remove_ruling
from digit_recognizer.handwriting.shapes import Patch, box, connected, stroke_width

_MOST_PIXELS, _LEAST_SIDE = 400_000, 84  # the range of sizes that the work is done at
_LEAST_CONTRAST = 28  # of 255: below this, the darkest mark is paper


def find_ink(colours: np.ndarray) -> np.ndarray:
    """A mask of the writing. It has the picture's shape, but not always its size."""
    return pick_ink(flatten(to_grey(colours)))


def to_grey(colours: np.ndarray) -> np.ndarray:
    """Dark ink on light paper at a size that suits, whatever their colours were."""
    height, width = colours.shape[:2]
    scale = min(max(1, _LEAST_SIDE / min(height, width)), (_MOST_PIXELS / (height * width)) ** 0.5)
    channels = cv2.split(_resize(colours, scale))
    paper = [int(np.median(channel[::3, ::3])) for channel in channels]
    # Ink may differ from its paper in one channel alone, so each pixel takes its most telling one.
    levels = list(zip(channels, paper, strict=True))
    darkest = np.min([cv2.add(channel, max(paper) - level) for channel, level in levels], 0)
    lightest = np.max([cv2.subtract(channel, level - min(paper)) for channel, level in levels], 0)
    # Light paper is the likelier, and a dark board is seldom in doubt.
    middle = cv2.resize(darkest, (3, 3), interpolation=cv2.INTER_AREA)[1, 1]
    odds = 3 if max(*paper, middle) > 90 else 1 / 3
    return darkest if odds * _strokes(darkest) >= _strokes(255 - lightest) else 255 - lightest


def flatten(grey: np.ndarray) -> np.ndarray:
    """How much darker each pixel is than the paper around it, from 0 to 255. Shadows cancel out."""
    if (noise := _noise(grey)) > 1:
        grey = cv2.GaussianBlur(grey, (0, 0), 1.3 if noise > 15 else 0.7)
    reach = max(min(grey.shape) / 2.5, max(grey.shape) / 8)
    darkness = _darkness(grey, reach)
    # Now that the pen's width can be seen, anything much wider is known to be a shadow or a crease.
    stroke = stroke_width(darkness > 0.6 * darkness.max())
    return _darkness(grey, min(reach, max(5 * stroke, max(grey.shape) / 25, 9)))


def pick_ink(darkness: np.ndarray) -> np.ndarray:
    """The writing, without the ruling and the dirt."""
    lower, paper = np.percentile(darkness[::3, ::3], [15, 40])
    grain = 5 * (paper - lower)  # how dark bare paper can look
    darkness = cv2.subtract(darkness, paper)
    darkness = remove_ruling(darkness, max(grain, _LEAST_CONTRAST / 2, darkness.max() / 5))

    ink = np.zeros(darkness.shape, bool)
    for _ in range(6):  # The darkest mark sets the threshold, so if it is dirt, start again.
        peak = int(darkness.max())
        if peak < max(_LEAST_CONTRAST, 1.5 * grain):
            break
        marks = _marks(darkness, max(0.22 * peak, grain), 0.42 * peak)
        dirt = find_dirt(marks, *darkness.shape)
        writing = [mark for mark in marks if mark not in dirt]
        if any(darkness[mark.window][mark.mask].max() > 0.8 * peak for mark in writing):
            for mark in writing:
                ink[mark.window] |= mark.mask
            break
        spoilt = np.zeros_like(darkness)
        for mark in dirt:
            spoilt[mark.window] |= mark.mask
        darkness[cv2.dilate(spoilt, box(7)) > 0] = 0
    return ink


def _resize(image: np.ndarray, scale: float) -> np.ndarray:
    size = max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale))
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def _strokes(grey: np.ndarray) -> float:
    """The evidence for dark strokes: what is thin, and darker than most of what is around it."""
    small = _resize(grey, min(1, 160 / max(grey.shape)))
    reach = int(max(min(small.shape) / 2, max(small.shape) / 6, 3)) | 1
    framed = cv2.copyMakeBorder(small, *[reach // 2] * 4, cv2.BORDER_REFLECT)
    usual = cv2.medianBlur(framed, reach)[reach // 2 : -(reach // 2), reach // 2 : -(reach // 2)]
    thin = cv2.morphologyEx(small, cv2.MORPH_BLACKHAT, box(reach))
    contrast = np.minimum(thin, cv2.subtract(usual, small)).astype(float)
    # Counted in stroke widths, so that a pen's line outweighs a whole sheet on a dark desk.
    return float((contrast**3).sum() / max(1.5, stroke_width(contrast > contrast.max() / 2)) ** 2)


def _noise(grey: np.ndarray) -> float:
    steps = np.abs(np.diff(grey[::4].astype(np.int16), append=0))
    return float(np.percentile(steps, 65))


def _darkness(grey: np.ndarray, reach: float) -> np.ndarray:
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, box(reach))
    # As a share of the light that falls there, but not so as to magnify the noise in deep shade.
    light = np.maximum(paper, np.uint8(max(1, paper.max() // 2)))
    return cv2.divide(paper - grey, light, scale=255)


def _marks(darkness: np.ndarray, faint: float, dark: float) -> list[Patch]:
    """Dark patches, with the faint strokes that lead a short way on from them."""
    cores = (darkness > dark).astype(np.uint8)
    pen = stroke_width(cores)
    # A blurred stroke ends where it is half as dark as at its middle.
    inside = darkness >= cv2.dilate(darkness, box(1.3 * pen + 1)) // 2
    near = cv2.dilate(cores, box(max(8 * pen, max(darkness.shape) / 10))) > 0
    patches = connected((darkness > faint) & inside & near)
    return [patch for patch in patches if cores[patch.window][patch.mask].any()]
