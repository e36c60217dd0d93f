"""Patches of ink, and their measurements."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np


@dataclass(frozen=True, eq=False)
class Patch:
    """A mask, cropped to its ink, and where its corner lies in the picture."""

    mask: np.ndarray
    left: int
    top: int

    @classmethod
    def of(cls, mask: np.ndarray, left: int = 0, top: int = 0) -> "Patch":
        x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
        return cls(mask[y : y + height, x : x + width].astype(bool), left + x, top + y)

    @property
    def width(self) -> int:
        return int(self.mask.shape[1])

    @property
    def height(self) -> int:
        return int(self.mask.shape[0])

    @property
    def size(self) -> int:
        return max(self.width, self.height)

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height

    @property
    def window(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    @cached_property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask))

    @cached_property
    def centre(self) -> float:
        """Of the ink, from the picture's left."""
        return self.left + float(np.average(np.arange(self.width), weights=self.mask.sum(axis=0)))

    def gap(self, other: "Patch") -> float:
        """Between the two boxes."""
        across = max(self.left - other.right, other.left - self.right, 0)
        down = max(self.top - other.bottom, other.top - self.bottom, 0)
        return float(np.hypot(across, down))


def join(patches: Iterable[Patch]) -> Patch:
    patches = list(patches)
    left, top = min(each.left for each in patches), min(each.top for each in patches)
    right, bottom = max(each.right for each in patches), max(each.bottom for each in patches)
    mask = np.zeros((bottom - top, right - left), bool)
    for each in patches:
        mask[each.top - top : each.bottom - top, each.left - left : each.right - left] |= each.mask
    return Patch(mask, left, top)


def connected(mask: np.ndarray, left: int = 0, top: int = 0, most: int = 2000) -> list[Patch]:
    """The mask's connected patches, the largest first."""
    _, numbers, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    patches = []
    for number in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA], kind="stable")[:most]:
        x, y, width, height, _ = stats[number].tolist()
        patches.append(Patch(numbers[y : y + height, x : x + width] == number, left + x, top + y))
    return patches


def stroke_width(mask: np.ndarray) -> float:
    """A stroke's area is its width times half of its outline."""
    outlines, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    length = sum(cv2.arcLength(outline, True) + 3 for outline in outlines)
    return 2 * np.count_nonzero(mask) / max(length, 1)


def box(width: float, height: float | None = None) -> np.ndarray:
    """A rectangle for OpenCV's morphology, with odd sides so that nothing shifts."""
    return np.ones((int(width if height is None else height) | 1, int(width) | 1), np.uint8)
