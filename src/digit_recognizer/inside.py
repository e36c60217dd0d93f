"""Looking inside a trained network. The functions that take a model need a Keras one."""

from typing import Any

import numpy as np
import pandas as pd

from digit_recognizer.data.digits import SIDE, Images
from digit_recognizer.errors import InputError
from digit_recognizer.recipes.recipe import Recipe
from digit_recognizer.runs.run import Run


def layer_table(recipe: Recipe) -> pd.DataFrame:
    """Each layer of the recipe's (first) network, with its output's shape and its size."""
    from digit_recognizer.training.model import build_model

    rows = [
        (type(layer).__name__, layer.output.shape[1:], layer.count_params())
        for layer in build_model(recipe).layers
    ]
    return pd.DataFrame(rows, columns=["layer", "output shape", "parameters"])


def first_filters(model: Any) -> np.ndarray:
    """The first convolution's kernels, as filters x height x width."""
    for layer in _first_member(model).layers:
        if type(layer).__name__ == "Conv2D":
            return np.moveaxis(layer.kernel.numpy()[:, :, 0], -1, 0)
    raise InputError("This network has no convolution to look at.")


def feature_maps(model: Any, image: Images) -> dict[str, np.ndarray]:
    """What each convolution makes of the image, as it is passed on to the next."""
    maps: dict[str, np.ndarray] = {}
    values: Any = image[None].astype(np.float32)
    name = None
    for layer in _first_member(model).layers:
        values = layer(values, training=False)
        if type(layer).__name__ == "Conv2D":
            name = f"convolution {len(maps) + 1}"
        if name and len(values.shape) == 4:
            maps[name] = np.asarray(values[0])
    return maps


def pixel_effects(run: Run, image: Images, patch: int = 5) -> np.ndarray:
    """For each pixel, how far the log-odds of the answer fall when the ink around it is erased."""
    near = np.abs(np.arange(SIDE)[:, None] - np.arange(SIDE)) <= patch // 2
    erased = image * ~(near[:, None, :, None] & near[None, :, None, :])
    answers = run.predict(np.concatenate([image[None], erased.reshape(-1, SIDE, SIDE)])) + 1e-9
    guess = answers[0].argmax()
    odds = np.log(answers[:, guess] / np.delete(answers, guess, axis=1).sum(axis=1))
    return (odds[0] - odds[1:]).reshape(SIDE, SIDE)


def _first_member(model: Any) -> Any:
    return next((layer for layer in model.layers if hasattr(layer, "layers")), model)
