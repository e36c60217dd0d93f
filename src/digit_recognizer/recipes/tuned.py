"""This project's own recipes. docs/recipes.md says how their settings were chosen."""

from dataclasses import replace

from digit_recognizer.recipes.recipe import (
    Augmentation,
    Network,
    Optimizer,
    Recipe,
    Schedule,
    layer,
)
from digit_recognizer.recipes.tutorials import FLATTEN, MAX_POOL


def block(
    filters: int, size: int, *, stride: int = 1, pad: bool = False, pool: bool = False
) -> Network:
    """A convolution, batch norm and ReLU. Pooling before the last two leaves them less to do."""
    shape = {"kernel_size": size, "strides": stride, "padding": "same" if pad else "valid"}
    return (
        layer("Conv2D", filters=filters, use_bias=False, **shape),
        *([MAX_POOL] if pool else []),
        layer("BatchNormalization", momentum=0.9),
        layer("ReLU"),
    )


LOGITS = layer("Dense", units=10)
HEAD = (FLATTEN, layer("Dropout", rate=0.1), LOGITS)

DEFAULT = Recipe(
    name="default",
    network=(
        *block(32, 5, stride=2, pad=True),
        *block(32, 3),
        *block(64, 3, stride=2, pad=True),
        *block(64, 3),
        *HEAD,
    ),
    label_smoothing=0.05,
    optimizer=Optimizer("adam", 1e-2, square_momentum=0.99),
    schedule=Schedule(warm_up=0.05, cool_down=0.95),
    augmentation=Augmentation(
        rotation=10, zoom=0.1, shear=0.1, shift=1.5, elastic=1.2, stroke=0.8, ease_off=0.2
    ),
    epochs=10,
    steps=600,
    hard_share=0.5,
)

QUICK = replace(
    DEFAULT,
    name="quick",
    network=(
        *block(32, 6, stride=2),
        *block(48, 3, stride=2),
        *block(64, 3, pad=True),
        *block(96, 3),
        *(FLATTEN, LOGITS),
    ),
    label_smoothing=0.1,
    optimizer=Optimizer("muon", 0.1, momentum=0.8, square_momentum=0.99),
    augmentation=Augmentation(rotation=6, zoom=0.06, shear=0.05, shift=1, ease_off=0.3),
    epochs=1.2,
    steps=150,
    validate="never",
)

BEST = replace(DEFAULT, name="best", members=4, average_shifts=True, validation_size=0)
