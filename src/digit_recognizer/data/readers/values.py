"""From a file's numbers to pixels and labels, refusing any that are neither."""

from collections.abc import Callable, Iterable

import numpy as np

from digit_recognizer.data.digits import CLASSES, Images, Labels
from digit_recognizer.errors import InputError

# Says where the value at an index is in its file, and what stands there.
Describe = Callable[..., str]


def as_numbers(cells: Iterable[str]) -> np.ndarray:
    """NaN stands for a cell that holds no number."""
    import pandas as pd  # Slow to import, and a clean file with a header never comes here.

    return pd.to_numeric(np.fromiter(cells, object), errors="coerce").astype(float)


def scale_of(pixels: np.ndarray) -> int | None:
    """255 if the pixels run from 0 to 1, 1 if from 0 to 255, and None if all are blank.

    Most of the ink decides, so that one bad value is refused and does not change the rest.
    """
    inked = np.count_nonzero(pixels > 0)
    return None if not inked else 255 if np.count_nonzero(pixels > 1) < inked / 2 else 1


def as_pixels(values: np.ndarray, scale: int | None, describe: Describe) -> Images:
    if scale != 255:
        return _whole(values, 255, "a pixel", describe).astype(np.uint8)
    rule = "this file's pixels run from 0 to 1"
    _require((values >= 0) & (values <= 1), rule, describe)
    return np.rint(values * 255.0).astype(np.uint8)


def as_labels(values: np.ndarray, describe: Describe) -> Labels:
    return _whole(values, CLASSES - 1, "a label", describe).astype(np.int64)


def _whole(values: np.ndarray, top: int, name: str, describe: Describe) -> np.ndarray:
    rule = f"{name} must be a whole number in 0-{top}"
    rounded = np.rint(values) if values.dtype.kind == "f" else values
    good = (rounded >= 0) & (rounded <= top)
    if rounded is not values:
        good &= np.isclose(values, rounded, rtol=0, atol=1e-3)
    _require(good, rule, describe)
    return rounded


def _require(good: np.ndarray, rule: str, describe: Describe) -> None:
    if not good.all():
        index = np.unravel_index(good.argmin(), good.shape)
        raise InputError(f"{describe(*map(int, index))}, but {rule}.")
