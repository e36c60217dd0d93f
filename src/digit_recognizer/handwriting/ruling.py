"""Taking the printed lines out of ruled paper, squared paper and forms."""

from dataclasses import dataclass

import cv2
import numpy as np

from digit_recognizer.handwriting.shapes import box, connected, stroke_width

_COARSE = 320  # Lines are looked for at this size, where a slightly bent one is straight.
_TILT = np.radians(20)


@dataclass(frozen=True)
class _Rule:
    """A line across the picture, from left to right."""

    ends: tuple[float, float]  # its y at each side
    share: float  # of the picture's width that it covers without a break
    thickness: float
    darkness: float


def remove_ruling(darkness: np.ndarray, faint: float) -> np.ndarray:
    """`darkness` without its long straight lines. Whatever is over `faint` may be part of one."""
    height, width = darkness.shape
    across = _find_rules(darkness, faint)
    sideways = cv2.transpose(_erase(darkness, across))
    down = _find_rules(sideways, faint)
    fine = [rule for rule in across if rule.thickness < rule.share * width / 35]
    whole = [rule for rule in fine + down if rule.share > 0.95 and rule.thickness < width / 25]
    if fine and max(len(fine), len(whole)) >= 4:
        # Ruled or squared paper. A 1 is straight too, but it is short, or darker than the ruling.
        most = 1.5 * max(rule.darkness for rule in fine)
        down = [rule for rule in down if rule.share > 0.9 or rule.darkness < most]
        return cv2.transpose(_erase(sideways, down))
    down = [rule for rule in down if rule.share > 0.9]
    if not (across or down):
        return darkness

    # A few lines may be a 1 or a 7's bar. They are not if they dwarf the rest, or its pen differs.
    strong = max(faint, 0.4 * darkness.max())
    tallest = max((patch.width for patch in connected(sideways > strong, most=5)), default=0)
    bare = cv2.transpose(_erase(sideways, down))
    rest = next(iter(connected(bare > strong, most=1)), None)
    pen = stroke_width(rest.mask) if rest else 0
    ink = np.median(bare[rest.window][rest.mask]) if rest else 0

    def is_printed(rule: _Rule) -> bool:
        return rule.share > 0.9 and (rule.thickness < 0.55 * pen or rule.darkness < 0.6 * ink)

    across = [r for r in across if is_printed(r) or r.share * width > 1.7 * tallest]
    dwarfed = rest and rest.size < height / 3 and (bare > strong).sum() > 1.5 * pen * height
    down = [r for r in down if is_printed(r) or dwarfed or (across and not rest)]
    sideways = cv2.transpose(_erase(darkness, across))
    return cv2.transpose(_erase(sideways, down + _box_sides(sideways, across, faint)))


def _box_sides(sideways: np.ndarray, across: list[_Rule], faint: float) -> list[_Rule]:
    """The lines that join two others into a box, or into a row of boxes."""
    if len(across) != 2:
        return []
    top, bottom = sorted(max(0, round(sum(rule.ends) / 2)) for rule in across)
    strip = sideways[:, top:bottom].copy()
    sides = [r for r in _find_rules(strip, faint) if r.share > 0.93] if strip.shape[1] > 20 else []
    # Two lines from side to side may be ruling, with an 11 between them.
    least = 3 if min(rule.share for rule in across) > 0.97 else 2
    return sides if len(sides) >= least else []


def _find_rules(darkness: np.ndarray, faint: float) -> list[_Rule]:
    width = darkness.shape[1]
    step = max(1, round(width / _COARSE))
    marks = (darkness > faint).astype(np.uint8)
    coarse = cv2.dilate(marks, box(step, 3 * step))[::step, ::step].copy()
    span = coarse.shape[1]
    angles = {"min_theta": np.pi / 2 - _TILT, "max_theta": np.pi / 2 + _TILT}
    found = cv2.HoughLines(coarse, 1, max(np.radians(0.3), 1 / span), int(0.45 * span), **angles)

    rules, x = [], np.arange(span)
    unclaimed = coarse.copy()
    for distance, angle in [] if found is None else found.reshape(-1, 2)[:600]:
        y = (distance - x * np.cos(angle)) / np.sin(angle)
        inside = (y > -1) & (y < len(coarse))
        rows = np.clip(np.rint(y), 0, len(coarse) - 1).astype(int)
        if (unclaimed[rows, x] & inside).sum() < 0.3 * span:
            continue
        on = np.flatnonzero(coarse[rows, x] & inside)
        # The edge of a shadow leaves a short gap in a line.
        runs = np.split(on, np.flatnonzero(np.diff(on) > 1 + span // 30) + 1)
        longest = max(runs, key=len)
        share = (longest[-1] + 1 - longest[0]) / span
        if share < 0.45 or len(longest) < 0.95 * share * span:
            continue
        thickness, level = _measure(darkness, on * step, rows[on] * step, 2 * step)
        is_thin = thickness < share * width / (14 if share > 0.9 else 22)
        if is_thin:
            rules.append(_Rule((float(y[0] * step), float(y[-1] * step)), share, thickness, level))
        # A thick stroke is claimed too, or the hundreds of lines through it would all be measured.
        start, end = ((int(at), round(y[at])) for at in (x if is_thin else longest)[[0, -1]])
        cv2.line(unclaimed, start, end, 0, int(thickness / step) + (6 if is_thin else 1))
    return rules


def _measure(darkness: np.ndarray, x: np.ndarray, y: np.ndarray, slack: int) -> tuple[float, float]:
    """A line's usual thickness and darkness, from cuts across it."""
    reach = darkness.shape[1] // 20 + slack
    rows = y[:, None] + np.arange(-reach, reach + 1)
    clipped = rows.clip(0, len(darkness) - 1)
    cuts = darkness[clipped, x[:, None]] * (rows == clipped)
    levels = cuts[:, reach - slack : reach + slack + 1].max(axis=1)
    dark = cuts > levels[:, None] / 2
    near = np.abs(np.arange(-reach, reach + 1)) <= slack
    # The run of dark that reaches the middle, and not that of a neighbouring line.
    runs = np.cumsum(~dark, axis=1)
    own = runs[np.arange(len(cuts)), (cuts * near).argmax(axis=1)]
    return float(np.median((dark & (runs == own[:, None])).sum(axis=1))), float(np.median(levels))


def _erase(darkness: np.ndarray, rules: list[_Rule]) -> np.ndarray:
    """Within each line, keep only the strokes that cross it or are much darker."""
    if not rules:
        return darkness
    height, width = darkness.shape
    slack = 3 + 4 * max(height, width) / _COARSE
    levels = np.zeros_like(darkness)
    for rule in sorted(rules, key=lambda rule: rule.darkness):
        start, end = (0, round(rule.ends[0])), (width - 1, round(rule.ends[1]))
        level = min(255, 1.3 * rule.darkness + 8)
        cv2.line(levels, start, end, level, int(2 * rule.thickness + slack))
    thickness = max(rule.thickness for rule in rules)
    crossing = cv2.morphologyEx(
        darkness,
        cv2.MORPH_OPEN,
        box(1, 1.2 * thickness + 2),
        borderType=cv2.BORDER_CONSTANT,
        borderValue=0,
    )
    crossing[crossing < 0.48 * levels] = 0  # the line's own blurred sides
    return np.where(darkness > levels, darkness, crossing)
