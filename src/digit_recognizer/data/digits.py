"""The one form that every data file is read into."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

SIDE = 28
PIXELS = SIDE * SIDE
CLASSES = 10

Images = NDArray[np.uint8]
Labels = NDArray[np.int64]
Probabilities = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Digits:
    """N x 28 x 28 uint8 images, light ink on black, with their labels if they have any."""

    images: Images
    labels: Labels | None = None

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, rows: slice | np.ndarray) -> "Digits":
        return Digits(self.images[rows], None if self.labels is None else self.labels[rows])
