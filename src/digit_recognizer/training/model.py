"""From a recipe's description of a network to Keras models."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from digit_recognizer.data.digits import CLASSES, SIDE
from digit_recognizer.errors import InputError
from digit_recognizer.recipes.recipe import Recipe
from digit_recognizer.training.backend import fastest_precision, keras
from digit_recognizer.training.fast_layers import FAST_LAYERS

Weights = list[np.ndarray]
_SHIFTS = ((1, 1), (0, 1), (2, 1), (1, 0), (1, 2))  # corners within a frame of one pixel


def build_model(recipe: Recipe, member: int = 0) -> keras.Model:
    """Pixels in, probabilities out, in float32 and stock layers: the model that a run saves."""
    layers = _layers(recipe, member, "float32", vars(keras.layers))
    return _stack([*layers, keras.layers.Activation(recipe.output)], f"member_{member}")


def build_fast_model(recipe: Recipe, member: int = 0) -> keras.Model:
    """Pixels in, logits out, with the same weights as `build_model`: the model that trains."""
    classes = vars(keras.layers) | FAST_LAYERS
    return _stack(_layers(recipe, member, fastest_precision(), classes), "fast")


def assemble(recipe: Recipe, members: Sequence[Weights]) -> keras.Model:
    """One model that averages the probabilities of the trained members."""
    models = [build_model(recipe, member) for member in range(len(members))]
    for model, weights in zip(models, members, strict=True):
        model.set_weights(weights)
    if len(models) == 1 and not recipe.average_shifts:
        return models[0]
    images = _images()
    shifts = _SHIFTS if recipe.average_shifts else _SHIFTS[:1]
    framed = keras.ops.pad(images, ((0, 0), (1, 1), (1, 1)))
    views = keras.ops.stack([framed[:, y : y + SIDE, x : x + SIDE] for y, x in shifts], axis=1)
    batch = keras.ops.reshape(views, (-1, SIDE, SIDE))
    opinions = [keras.ops.reshape(model(batch), (-1, len(shifts), CLASSES)) for model in models]
    return keras.Model(images, keras.ops.mean(keras.ops.concatenate(opinions, axis=1), axis=1))


def _images() -> Any:
    return keras.Input((SIDE, SIDE), dtype="uint8", name="images")


def _layers(recipe: Recipe, member: int, precision: str, classes: dict[str, Any]) -> list[Any]:
    low, high = recipe.pixel_range
    layers = [
        keras.layers.Rescaling((high - low) / 255, low, dtype=precision),
        keras.layers.Reshape((SIDE, SIDE, 1), dtype=precision),
    ]
    for layer in recipe.network_of(member):
        try:
            layers.append(classes[layer.kind].from_config({**layer.options, "dtype": precision}))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"Keras cannot make the layer {layer.kind}: {error}") from error
    return layers


def _stack(layers: list[Any], name: str) -> keras.Model:
    try:
        model = keras.Sequential([_images(), *layers], name=name)
    except ValueError as error:
        raise InputError(f"The network's layers do not fit together: {error}") from error
    if model.output_shape != (None, CLASSES):
        raise InputError(
            f"The network must end in {CLASSES} logits, one for each digit, "
            f"but its output has the shape {model.output_shape[1:]}."
        )
    return model
