"""Telling ink from paper, shadows, specks and the edges of boxes."""

import cv2
import numpy as np

from digit_recognizer.handwriting.ruling import remove_ruling
from digit_recognizer.handwriting.shapes import Patch, box, connected, join, stroke_width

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
    darkest = np.min([cv2.add(c, max(paper) - p) for c, p in zip(channels, paper, strict=True)], 0)
    lightest = np.max(
        [cv2.subtract(c, p - min(paper)) for c, p in zip(channels, paper, strict=True)], 0
    )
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
    lower, middle = np.percentile(darkness[::3, ::3], [15, 40])
    grain = middle + 5 * (middle - lower)
    darkness = cv2.subtract(darkness, middle)
    faint = max(grain - middle, _LEAST_CONTRAST / 2, darkness.max() / 5)
    darkness = remove_ruling(darkness, faint).copy()

    ink = np.zeros(darkness.shape, bool)
    for _ in range(6):  # The darkest mark sets the threshold, so if it is dirt, start again.
        peak = int(darkness.max())
        if peak < max(_LEAST_CONTRAST, 1.5 * (grain - middle)):
            break
        marks = _marks(darkness, max(0.22 * peak, grain - middle), 0.42 * peak)
        dirt = _dirt(marks, *darkness.shape)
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
    return cv2.divide(
        paper - grey, np.maximum(paper, np.uint8(max(1, paper.max() // 2))), scale=255
    )


def _marks(darkness: np.ndarray, faint: float, dark: float) -> list[Patch]:
    """Dark patches, with the faint strokes that lead a short way on from them."""
    cores = (darkness > dark).astype(np.uint8)
    pen = stroke_width(cores)
    # A blurred stroke ends where it is half as dark as at its middle.
    inside = darkness >= cv2.dilate(darkness, box(1.3 * pen + 1)) // 2
    patches = connected(
        (darkness > faint)
        & inside
        & (cv2.dilate(cores, box(max(8 * pen, max(darkness.shape) / 10))) > 0)
    )
    return [patch for patch in patches if cores[patch.window][patch.mask].any()]


def _dirt(marks: list[Patch], height: int, width: int) -> list[Patch]:
    """Specks, the edges of the picture or of a box, and frames drawn around the writing."""
    speck = max(7, max(height, width) / 100)
    edges = [mark for mark in marks if _is_edge(mark, height, width)]
    rest = [mark for mark in marks if mark not in edges and not _is_dot(mark, speck)]
    frames = [mark for mark in rest[:3] if _is_frame(mark, rest[:20])]
    if not rest:  # A 1, cropped tightly, has nothing beside it either.
        upright = [mark for mark in edges if mark.height > height / 2 and mark.width > height / 25]
        return [mark for mark in marks if mark not in upright]
    writing = join(rest)
    if min(writing.left, width - writing.right) < width / 25 or writing.height > 0.85 * height:
        # In a tight crop, what lies along a side is writing too, if the same pen could make it.
        edges = [mark for mark in edges if stroke_width(mark.mask) < stroke_width(rest[0].mask) / 2]
    return edges + frames + _intruders(rest, height, width)


def _intruders(marks: list[Patch], height: int, width: int) -> list[Patch]:
    """What comes in from the border and is unlike the writing, or far from it."""
    inner = [m for m in marks if min(m.left, m.top, width - m.right, height - m.bottom) > 0]
    if not inner or inner[0].height < max(mark.height for mark in marks) / 4:
        return []
    pen = stroke_width(inner[0].mask)
    writing = join(inner)

    def intrudes(mark: Patch) -> bool:
        is_scrap = mark.height < 0.6 * inner[0].height and mark.gap(writing) > mark.size
        return is_scrap or not 0.4 < stroke_width(mark.mask) / pen < 2.5

    return [mark for mark in marks if mark not in inner and intrudes(mark)]


def _is_dot(mark: Patch, speck: float) -> bool:
    is_solid = mark.area > 0.45 * mark.size**2 and mark.area > 0.72 * mark.mask.size
    return mark.size < (4 * speck if is_solid else speck)


def _is_edge(mark: Patch, height: int, width: int) -> bool:
    """Whether it touches the picture's border, and nearly all of it lies along that."""
    if min(mark.left, mark.top, width - mark.right, height - mark.bottom) > min(height, width) / 50:
        return False
    y, x = np.nonzero(mark.mask)
    y, x = y + mark.top, x + mark.left
    inwards = np.min([x, y, width - 1 - x, height - 1 - y], axis=0)
    return bool(np.percentile(inwards, 90) < min(height, width) / 10)


def _is_frame(mark: Patch, others: list[Patch]) -> bool:
    """Whether it is a box or a ring with writing inside. A 0 with a dot in it is neither."""
    outline = cv2.convexHull(cv2.findNonZero(mark.mask.astype(np.uint8)))
    for other in others:
        corners = [
            (x - mark.left, y - mark.top)
            for x in (other.left, other.right)
            for y in (other.top, other.bottom)
        ]
        enclosed = all(cv2.pointPolygonTest(outline, corner, False) > 0 for corner in corners)
        if (
            other is not mark
            and enclosed
            and other.height > mark.height / 4
            and other.area > mark.area / 12
        ):
            return (
                cv2.contourArea(outline) > 0.87 * np.prod(cv2.minAreaRect(outline)[1])
                or other.area > mark.area / 3
            )
    return False
