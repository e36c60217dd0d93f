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
    hard_share=0.4,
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
    pixel_range=(-0.15, 0.85),  # about zero on average
    label_smoothing=0.1,
    optimizer=Optimizer("muon", 0.15, momentum=0.7, square_momentum=0.99, adam_share=0.05),
    augmentation=Augmentation(rotation=6, zoom=0.06, shear=0.05, shift=1, ease_off=0.3),
    epochs=1,
    steps=150,
    validate="never",
)

# Networks that shrink the image in different ways make different mistakes, which average out.
_POOLING = (
    *block(32, 5, pool=True),
    *block(64, 3, pad=True),
    *block(64, 3, pool=True),
    *block(128, 3),
    *block(128, 3),
    *HEAD,
)
_STRIDING = (
    *block(32, 6, stride=2),
    *block(64, 3),
    *block(64, 3, stride=2, pad=True),
    *block(64, 3),
    *block(64, 3),
    *HEAD,
)

BEST = replace(
    DEFAULT,
    name="best",
    network=_POOLING,
    other_networks=(_STRIDING, DEFAULT.network),
    members=6,
    average_shifts=True,
    augmentation=Augmentation(
        rotation=13, zoom=0.13, shear=0.15, shift=1.5, elastic=1.5, stroke=0.8, ease_off=0.2
    ),
    epochs=20,
    steps=1000,
    hard_share=0.3,
    validation_size=0,
    checkpoint_steps=250,
)
