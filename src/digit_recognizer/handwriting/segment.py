"""Choosing which pieces of a line make up each digit, by what the network makes of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from digit_recognizer.data.digits import Images, Probabilities
from digit_recognizer.handwriting.glyph import as_image
from digit_recognizer.handwriting.layout import line_height, slices
from digit_recognizer.handwriting.shapes import Patch, join
from digit_recognizer.runs.network import Network

_WIDEST = 1.8  # times the line's height, for a digit made of several pieces
_MOST_PARTS = 14
_CUT_COST = 0.9  # Costs are in the units of minus the logarithm of a probability.


@dataclass(frozen=True, eq=False)
class Glyph:
    patch: Patch
    image: Images
    probabilities: Probabilities
    was_cut: bool  # from what it touched on either side


class _Part(NamedTuple):
    patch: Patch
    starts_at_cut: bool = False


def segment(pieces: list[Patch], network: Network) -> list[Glyph]:
    """Read the pieces as they are. Only what then looks like no digit is cut up and tried again."""
    height = line_height(pieces)
    glyphs = _best_grouping([_Part(piece) for piece in pieces], height, network)
    doubtful = [glyph.patch for glyph in glyphs if glyph.probabilities.max() < 0.9]
    doubtful = [patch for patch in doubtful if patch.width > 0.45 * height]
    parts = []
    for piece in pieces:
        is_large = piece.width > 0.45 * height and piece.height > 0.5 * height
        cut = is_large and any(piece.gap(patch) == 0 for patch in doubtful)
        patches = slices(piece, height) if cut else [piece]
        parts += [_Part(patch, starts_at_cut=number > 0) for number, patch in enumerate(patches)]
    if len(parts) == len(pieces):
        return glyphs
    return _best_grouping(sorted(parts, key=lambda part: part.patch.centre), height, network)


def _best_grouping(parts: list[_Part], height: float, network: Network) -> list[Glyph]:
    """The cheapest way to deal the parts, in order, into digits."""
    candidates = list(_candidates([part.patch for part in parts], height))
    images = np.array([as_image(patch.mask) for _, _, patch, _ in candidates])
    answers = network.predict(images)
    best: dict[int, tuple[float, list[Glyph]]] = {0: (0, [])}  # for the parts before each place

    def offer(start: int, end: int, cost: float, glyphs: list[Glyph]) -> None:
        total = best[start][0] + cost + _CUT_COST * parts[start].starts_at_cut
        if end not in best or total < best[end][0]:
            best[end] = total, best[start][1] + glyphs

    for (start, end, patch, gap), image, answer in zip(candidates, images, answers, strict=True):
        doubt = -np.log(np.ptp(answer) + 0.02)
        shortness = max(0, 0.55 - patch.height / height)
        was_cut = any(part.starts_at_cut for part in (parts[start], *parts[end : end + 1]))
        offer(start, end, doubt + 6 * shortness + 4 * gap, [Glyph(patch, image, answer, was_cut)])
        if patch.height < 0.35 * height:  # It may be a stray mark, or a link between two digits.
            offer(start, end, 4 * patch.size / height, [])
    return best[len(parts)][1]


def _candidates(patches: list[Patch], height: float) -> Iterator[tuple[int, int, Patch, float]]:
    """Each run of patches that could be one digit, joined, with its empty columns over `height`."""
    for start, patch in enumerate(patches):
        yield start, start + 1, patch, 0
        for end in range(start + 2, min(start + _MOST_PARTS, len(patches)) + 1):
            joined = join(patches[start:end])
            gap = np.count_nonzero(~joined.mask.any(axis=0)) / height
            if joined.width > _WIDEST * height or gap > 0.3:
                break
            yield start, end, joined, gap
