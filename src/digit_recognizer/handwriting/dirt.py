"""Marks that are as dark as ink but are not writing."""

from itertools import product

import cv2
import numpy as np

from digit_recognizer.handwriting.shapes import Patch, join, stroke_width


def find_dirt(marks: list[Patch], height: int, width: int) -> list[Patch]:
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
    is_box = cv2.contourArea(outline) > 0.87 * np.prod(cv2.minAreaRect(outline)[1])

    def encloses(other: Patch) -> bool:
        corners = product((other.left, other.right), (other.top, other.bottom))
        inside = ((x - mark.left, y - mark.top) for x, y in corners)
        return all(cv2.pointPolygonTest(outline, corner, False) > 0 for corner in inside)

    least_area = mark.area / (12 if is_box else 3)
    large = (each for each in others if each.height > mark.height / 4 and each.area > least_area)
    return any(encloses(other) for other in large if other is not mark)
