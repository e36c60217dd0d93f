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
    across = _find_rules(darkness, faint)
    ruled = len(across) >= 4  # Then the sheet need not fill the picture.
    across = [rule for rule in across if ruled or rule.share > 0.97]
    sideways = np.ascontiguousarray(_erase(darkness, across).T)
    down = _find_rules(sideways, faint)
    if ruled:  # A 1 is straight too, but it is not as faint as the ruling.
        most = 1.5 * max(rule.darkness for rule in across)
        down = [rule for rule in down if rule.share > 0.9 or rule.darkness < most]
        return np.ascontiguousarray(_erase(sideways, down).T)
    down = [rule for rule in down if rule.share > 0.9]
    if not (across or down):
        return darkness

    # In a tight crop, a 1 or a 7's bar runs from side to side as well. The rest tells which it is.
    bare = _erase(sideways, down).T
    height, width = darkness.shape
    rest = connected(bare > max(faint, 0.4 * darkness.max()), most=1)
    if rest and rest[0].size > min(height, width) / 12:
        if width < 1.2 * height and rest[0].height > 0.8 * height and len(across) < 3:
            sideways = np.ascontiguousarray(darkness.T)
        pen, ink = stroke_width(rest[0].mask), np.median(bare[rest[0].window][rest[0].mask])
        if rest[0].height > height / 3:
            down = [r for r in down if r.thickness < 0.55 * pen or r.darkness < 0.6 * ink]
    elif not across and len(down) < 4:
        down = []
    return np.ascontiguousarray(_erase(sideways, down).T)


def _find_rules(darkness: np.ndarray, faint: float) -> list[_Rule]:
    height, width = darkness.shape
    step = max(1, round(max(height, width) / _COARSE))
    marks = (darkness > faint).astype(np.uint8)
    coarse = cv2.dilate(marks, box(step, 3 * step))[::step, ::step].copy()
    span = coarse.shape[1]
    angles = {"min_theta": np.pi / 2 - _TILT, "max_theta": np.pi / 2 + _TILT}
    found = cv2.HoughLines(coarse, 1, max(np.radians(0.3), 1 / span), int(0.45 * span), **angles)  # type: ignore[call-overload]

    rules, x = [], np.arange(span)
    unclaimed = coarse.copy()
    for distance, angle in [] if found is None else found.reshape(-1, 2)[:600]:
        y = (distance - x * np.cos(angle)) / np.sin(angle)
        inside = (y > -1) & (y < len(coarse))
        rows = np.clip(np.rint(y), 0, len(coarse) - 1).astype(int)
        if (unclaimed[rows, x] & inside).sum() < 0.3 * span:
            continue
        breaks = np.flatnonzero(np.r_[True, ~(coarse[rows, x].astype(bool) & inside), True])
        share = (np.diff(breaks).max() - 1) / span
        if share < 0.45:
            continue
        on = np.flatnonzero(coarse[rows, x] & inside)
        thickness, level = _measure(darkness, on * step, rows[on] * step, 2 * step)
        if thickness < share * width / (14 if share > 0.9 else 50):
            ends = float(y[0] * step), float(y[-1] * step)
            rules.append(_Rule(ends, share, thickness, level))
            reach = int(thickness / step) + 6
            cv2.line(unclaimed, (0, round(y[0])), (span - 1, round(y[-1])), 0, reach)
    return rules


def _measure(darkness: np.ndarray, x: np.ndarray, y: np.ndarray, slack: int) -> tuple[float, float]:
    """A line's usual thickness and darkness, from cuts across it."""
    reach = darkness.shape[1] // 20 + slack
    rows = y[:, None] + np.arange(-reach, reach + 1)
    cuts = darkness[rows.clip(0, len(darkness) - 1), x[:, None]] * (
        (rows >= 0) & (rows < len(darkness))
    )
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
        cv2.line(
            levels, start, end, min(255, 1.3 * rule.darkness + 8), int(2 * rule.thickness + slack)
        )
    thickness = max(rule.thickness for rule in rules)
    crossing = cv2.morphologyEx(
        darkness,
        cv2.MORPH_OPEN,
        box(1, 1.2 * thickness + 2),
        borderType=cv2.BORDER_CONSTANT,
        borderValue=0,
    )
    return np.where(darkness > levels, darkness, crossing)
