"""Digits as a pandas table in the layout of Kaggle's files, and back."""

import numpy as np
import pandas as pd

from digit_recognizer.data.digits import PIXELS, SIDE, Digits
from digit_recognizer.data.load import Source, load_labelled


def load_table(source: Source) -> pd.DataFrame:
    """Any file of labelled digits as a table, with every cell checked."""
    return as_table(load_labelled(source))


def from_table(table: pd.DataFrame) -> Digits:
    """The inverse of `as_table`."""
    pixels = table.drop(columns="label").to_numpy(np.uint8)
    return Digits(np.ascontiguousarray(pixels).reshape(-1, SIDE, SIDE), table["label"].to_numpy())


def as_table(digits: Digits) -> pd.DataFrame:
    names = [f"pixel{index}" for index in range(PIXELS)]
    table = pd.DataFrame(digits.images.reshape(-1, PIXELS), columns=names)
    if digits.labels is not None:
        table.insert(0, "label", digits.labels)
    return table
