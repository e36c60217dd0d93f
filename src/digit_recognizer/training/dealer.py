"""Which training images go into each batch."""

import math

import numpy as np

from digit_recognizer.recipes.recipe import Recipe

_ROUND = 0.2  # With hard images mixed in, a round is this share of an epoch.


class Dealer:
    """Deals whole epochs. After the first, a recipe with a `hard_share` gets short rounds instead,
    which mix random images with those of highest loss: most digits soon have nothing to teach."""

    def __init__(self, recipe: Recipe, rows: int) -> None:
        self.recipe, self.rows = recipe, rows
        self.batch_size = min(recipe.batch_size, rows)
        self.queue = np.empty(0, np.int64)
        self.hardness = np.zeros(rows, np.float32)

    def deal(self, step: int, random: np.random.Generator) -> np.ndarray:
        if not len(self.queue):
            order = self._mixed(random) if step and self.recipe.hard_share else np.arange(self.rows)
            if self.recipe.shuffle:
                random.shuffle(order)
            # A last batch of a few images would make a wild step, so it is filled from the start.
            self.queue = np.resize(order, math.ceil(len(order) / self.batch_size) * self.batch_size)
        batch, self.queue = np.split(self.queue, [self.batch_size])
        return batch

    def note(self, batch: np.ndarray, losses: np.ndarray) -> None:
        self.hardness[batch] = self.hardness[batch] / 2 + losses / 2

    def _mixed(self, random: np.random.Generator) -> np.ndarray:
        size = max(self.batch_size, int(_ROUND * self.rows))
        hardest = np.argsort(-self.hardness, kind="stable")[: int(size * self.recipe.hard_share)]
        return np.concatenate([hardest, random.choice(self.rows, size - len(hardest), False)])
