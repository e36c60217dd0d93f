"""From ink to lines of pieces, each no more than one digit, in reading order."""

import cv2
import numpy as np

from digit_recognizer.handwriting.shapes import Patch, box, connected, join, stroke_width

_ROWS = 32  # A patch is searched for cuts at this height.


def find_lines(ink: np.ndarray) -> list[list[Patch]]:
    """The ink's connected patches by line, from the top, and from the left within a line."""
    patches = connected(ink)
    if all(patch.height < 2.5 * stroke_width(patch.mask) < patch.width / 2 for patch in patches):
        return []  # There is nothing, or only dashes.
    # Strokes that nearly meet, above all one over another, belong to the same line.
    pen, size = stroke_width(patches[0].mask), _usual([p.size for p in patches], patches)
    size = min(size, 2 * _usual([p.height for p in patches], patches))
    dashed = np.median([patch.size for patch in patches[:12]]) < 4 * pen and size < 8 * pen
    bridge = box(2.5 * pen) if dashed else box(min(pen, size / 8) + 1, size / 8 + 1)
    bridged = cv2.dilate(ink.astype(np.uint8), bridge)
    groups = [
        Patch.of(ink[group.window] & group.mask, group.left, group.top)
        for group in connected(bridged)
    ]
    height = _usual([group.height for group in groups], groups)

    lines: list[list[Patch]] = []
    for group in sorted((g for g in groups if g.height > 0.35 * height), key=lambda g: g.left):
        # Following a line from its last digit lets it slope.
        line = max(lines, key=lambda line: _overlap(line, group), default=None)
        if line and _overlap(line, group) > 0.3:
            line.append(group)
        else:
            lines.append([group])
    tall = [(group, line) for line in lines for group in line]
    for small in (g for g in groups if 0.12 * height < g.size and g.height <= 0.35 * height):
        nearest, line = min(tall, key=lambda each: small.gap(each[0]))
        if small.gap(nearest) < min(small.size, 0.4 * height) and small.width < 1.3 * height:
            line.append(small)  # perhaps the top of a 5 or the foot of a 1

    lines.sort(key=lambda line: np.mean([group.top + group.bottom for group in line]))
    return [_pieces(line) for line in lines]


def line_height(pieces: list[Patch]) -> float:
    tallest = max(piece.height for piece in pieces)
    whole = max(piece.bottom for piece in pieces) - min(piece.top for piece in pieces)
    if max(piece.right for piece in pieces) - min(piece.left for piece in pieces) < 1.2 * whole:
        return whole  # Perhaps one digit, in several strokes.
    return float(np.median([piece.height for piece in pieces if piece.height > tallest / 2]))


def slices(patch: Patch, height: float) -> list[Patch]:
    """The patch, cut from top to bottom wherever a winding path crosses little ink."""
    width = max(1, round(patch.width * _ROWS / patch.height))
    ink = cv2.resize(patch.mask.astype(np.float32), (width, _ROWS), interpolation=cv2.INTER_AREA)
    middle = _ROWS // 2
    up_cost, up = _cheapest_paths(ink[:middle])
    down_cost, down = _cheapest_paths(ink[: middle - 1 : -1])
    cost, paths = up_cost + down_cost, np.vstack([up, down[::-1]])

    apart = max(2, round(0.14 * height * _ROWS / patch.height))
    chosen: list[int] = []
    for start in np.argsort(cost, kind="stable").tolist():
        is_inside = apart / 2 < start < width - 1 - apart / 2
        if is_inside and all(abs(start - x) >= apart for x in chosen):
            chosen.append(start)
    rows = np.arange(patch.height) * _ROWS // patch.height
    cuts = (paths[rows][:, chosen] + 0.5) * patch.width / width
    place = (np.arange(patch.width)[None, :, None] > cuts[:, None, :]).sum(axis=2)
    parts = (
        Patch.of(patch.mask & (place == n), patch.left, patch.top) for n in range(len(chosen) + 1)
    )
    return [part for part in parts if part.area]


def _cheapest_paths(ink: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cost and the columns of the best path from the first row to each column of the last."""
    columns = np.arange(ink.shape[1])
    before = np.clip(columns + np.array([[0], [-1], [1]]), 0, len(columns) - 1)
    cost, paths = ink[0], columns[None]
    for row in ink[1:]:
        options = cost[before] + np.array([[0], [0.12], [0.12]])
        origin = before[options.argmin(axis=0), columns]
        cost, paths = row + options.min(axis=0), np.vstack([paths[:, origin], columns])
    return cost, paths


def _usual(values: list[int], patches: list[Patch]) -> float:
    """The median, counted by ink, so that many specks do not outvote one digit."""
    weights = [patch.area for patch in patches]
    return float(np.quantile(values, 0.6, weights=weights, method="inverted_cdf"))


def _overlap(line: list[Patch], group: Patch) -> float:
    return max(
        (min(each.bottom, group.bottom) - max(each.top, group.top)) / min(each.height, group.height)
        for each in line[-2:]
    )


def _pieces(groups: list[Patch]) -> list[Patch]:
    """Crumbs of a broken stroke join the nearest real piece."""
    pieces: list[Patch] = []
    for group in groups:
        patches = connected(group.mask, group.left, group.top)
        least = min(0.3 * group.height, max(patch.size for patch in patches))
        owners = {patch: [patch] for patch in patches if patch.size >= least}
        for crumb in (patch for patch in patches if patch not in owners):
            nearest = min(owners, key=lambda p: (crumb.gap(p), abs(crumb.centre - p.centre)))
            owners[nearest].append(crumb)
        pieces += map(join, owners.values())
    return sorted(pieces, key=lambda piece: piece.centre)
