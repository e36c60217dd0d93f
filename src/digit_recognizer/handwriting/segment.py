"""Choosing which pieces of a line make up each digit, by what the network makes of them."""

from dataclasses import dataclass

import numpy as np

from digit_recognizer.data.digits import Images, Probabilities
from digit_recognizer.handwriting.glyph import as_image
from digit_recognizer.handwriting.layout import line_height, slices
from digit_recognizer.handwriting.shapes import Patch, join
from digit_recognizer.runs.network import Network

_WIDEST = 1.8  # times the line's height, for a digit made of several pieces
_CUT_COST = 0.9  # Costs are in the units of minus the logarithm of a probability.


@dataclass(frozen=True, eq=False)
class Glyph:
    patch: Patch
    image: Images
    probabilities: Probabilities
    was_cut: bool  # from what it touched on either side


def segment(pieces: list[Patch], network: Network) -> list[Glyph]:
    """Read the pieces as they are. Only what then looks like no digit is cut up and tried again."""
    height = line_height(pieces)
    glyphs = _best_grouping([(piece, False) for piece in pieces], height, network)
    doubtful = [
        g.patch for g in glyphs if g.probabilities.max() < 0.9 and g.patch.width > 0.45 * height
    ]
    parts = []
    for piece in pieces:
        cuttable = piece.width > 0.45 * height and piece.height > 0.5 * height
        cut = cuttable and any(piece.gap(patch) == 0 for patch in doubtful)
        parts.append(slices(piece, height) if cut else [piece])
    if all(len(each) == 1 for each in parts):
        return glyphs
    marked = [(part, number > 0) for each in parts for number, part in enumerate(each)]
    return _best_grouping(sorted(marked, key=lambda each: each[0].centre), height, network)


def _best_grouping(
    marked: list[tuple[Patch, bool]], height: float, network: Network
) -> list[Glyph]:
    """The cheapest way to deal the pieces into digits. Each is marked if a cut begins it."""
    pieces = [piece for piece, _ in marked]
    spans = {}
    for start in range(len(pieces)):
        for end in range(start + 1, min(start + 14, len(pieces)) + 1):
            patch = join(pieces[start:end])
            if end > start + 1 and (
                patch.width > _WIDEST * height or _gap(pieces[start:end]) > 0.3 * height
            ):
                break
            spans[start, end] = patch
    images = np.array([as_image(patch.mask) for patch in spans.values()])
    answers = network.predict(images)

    best: dict[int, tuple[float, list[Glyph]]] = {0: (0, [])}

    def offer(start: int, end: int, cost: float, glyphs: list[Glyph]) -> None:
        total = best[start][0] + cost
        if end not in best or total < best[end][0]:
            best[end] = total, best[start][1] + glyphs

    for ((start, end), patch), image, answer in zip(spans.items(), images, answers, strict=True):
        was_cut = marked[start][1]
        cost = -np.log(np.ptp(answer) + 0.02) + _CUT_COST * was_cut
        cost += 6 * max(0, 0.55 - patch.height / height) + 4 * _gap(pieces[start:end]) / height
        cut_after = end < len(marked) and marked[end][1]
        offer(start, end, cost, [Glyph(patch, image, answer, was_cut or cut_after)])
        # It may instead be a stray mark, or a stroke that links two digits.
        if patch.height < 0.35 * height:
            offer(start, end, 4 * patch.size / height + _CUT_COST * was_cut, [])
    return best[len(pieces)][1]


def _gap(pieces: list[Patch]) -> float:
    """The width of the empty columns among the pieces."""
    ordered = sorted(pieces, key=lambda piece: piece.left)
    reached = np.maximum.accumulate([piece.right for piece in ordered])
    return float(
        sum(max(0, piece.left - right) for piece, right in zip(ordered[1:], reached, strict=False))
    )
