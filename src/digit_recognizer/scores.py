"""How good a set of predictions is."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from digit_recognizer.data.digits import CLASSES, Labels


@dataclass(frozen=True, eq=False)
class Score:
    labels: Labels
    guesses: Labels

    @property
    def right(self) -> np.ndarray:
        return self.labels == self.guesses

    @property
    def accuracy(self) -> float:
        return float(self.right.mean())

    @property
    def misses(self) -> int:
        return int((~self.right).sum())

    def confusion(self) -> np.ndarray:
        """Counts, with a row for each true digit and a column for each guess."""
        pairs = self.labels * CLASSES + self.guesses
        return np.bincount(pairs, minlength=CLASSES**2).reshape(CLASSES, CLASSES)

    def per_class(self) -> pd.DataFrame:
        rows = pd.Series(self.right).groupby(pd.Series(self.labels, name="digit"))
        return pd.DataFrame(
            {"images": rows.size(), "misses": rows.size() - rows.sum(), "accuracy": rows.mean()}
        )

    def __str__(self) -> str:
        misses = "1 miss" if self.misses == 1 else f"{self.misses:,} misses"
        return f"{self.accuracy:.2%} ({misses} in {len(self.labels):,})"
