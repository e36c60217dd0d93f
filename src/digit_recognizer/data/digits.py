"""The one form that every data file is read into."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from digit_recognizer.errors import InputError

SIDE = 28
PIXELS = SIDE * SIDE
CLASSES = 10
NOT_A_DIGIT = -1  # No file holds this label. The handwriting model learns scribbles by it.

Images = NDArray[np.uint8]
Labels = NDArray[np.int64]
Probabilities = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Digits:
    """N x 28 x 28 uint8 images, light ink on black, with their labels if they have any."""

    images: Images
    labels: Labels | None = None

    @property
    def answers(self) -> Labels:
        """The labels, for work that cannot do without them."""
        if self.labels is None:
            raise InputError("These digits have no labels.")
        return self.labels

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, rows: slice | list[int] | np.ndarray) -> "Digits":
        return Digits(self.images[rows], None if self.labels is None else self.labels[rows])


def one_hot(labels: Labels) -> Probabilities:
    """The ten probabilities that a network should give: 1 for the label and 0 for the rest."""
    no_preference = np.full((1, CLASSES), 1 / CLASSES)  # The last row, which NOT_A_DIGIT picks.
    return np.vstack([np.eye(CLASSES), no_preference]).astype(np.float32)[labels]
