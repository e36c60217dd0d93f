"""A network being trained: one compiled step, and all that must be saved to go on later."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

import numpy as np

from digit_recognizer.data.digits import CLASSES, SIDE, Images, Probabilities
from digit_recognizer.recipes.recipe import Recipe
from digit_recognizer.training.backend import keras, tf
from digit_recognizer.training.model import Weights, build_fast_model
from digit_recognizer.training.optimizers import MovingAverage, Updater

_IMAGES = tf.TensorSpec((None, SIDE, SIDE), tf.uint8)
_TARGETS = tf.TensorSpec((None, CLASSES), tf.float32)
_NUMBER = tf.TensorSpec((), tf.float32)
_VALIDATION_BATCH = 250
_SEEDING = Lock()  # Keras has one seed for the process, and a Dask worker has several threads.


class Learner:
    def __init__(self, recipe: Recipe, member: int, seed: int) -> None:
        self.recipe = recipe
        with _SEEDING:
            keras.utils.set_random_seed(seed)
            self.model = build_fast_model(recipe, member)
        self.trainable = [weight.value for weight in self.model.trainable_weights]
        self.updater = Updater(recipe.optimizer, self.trainable)
        averaged = [weight.value for weight in self.model.weights if recipe.moving_average]
        self.average = MovingAverage(recipe.moving_average, averaged)

        self._weights = self.average.variables or self.model.weights
        # model.variables includes the state of dropout's random numbers.
        known = set(map(id, self._weights))
        everything = [*self.model.variables, *self.updater.variables]
        self._memory = [variable for variable in everything if id(variable) not in known]

        self._learn = tf.function(
            self._step, input_signature=[_IMAGES, _TARGETS, _NUMBER, _NUMBER], autograph=False
        ).get_concrete_function()
        self._assess = tf.function(
            self._forward, input_signature=[_IMAGES, _TARGETS], autograph=False
        )

    def learn(
        self, images: Images, targets: Probabilities, factor: float, count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Take one step. Gives each image's loss, and whether it was read right."""
        losses, right = self._learn(
            *map(tf.constant, (images, targets, np.float32(factor), np.float32(count)))
        )
        return losses.numpy(), right.numpy()

    def assess(self, images: Images, targets: Probabilities) -> tuple[float, float]:
        """The mean loss and the accuracy, without learning."""
        cuts = range(_VALIDATION_BATCH, len(images), _VALIDATION_BATCH)
        with self._predicting():
            batches = list(map(self._assess, np.split(images, cuts), np.split(targets, cuts)))
        losses, right = map(np.concatenate, zip(*batches, strict=True))
        return float(losses.mean()), float(right.mean())

    def weights(self) -> Weights:
        """The weights to predict with: the moving average, if the recipe keeps one."""
        return [weight.numpy() for weight in self._weights]

    def memory(self) -> Weights:
        """All else that the next step depends on."""
        return [variable.numpy() for variable in self._memory]

    def restore(self, weights: Weights, memory: Weights) -> None:
        variables = [*self._weights, *self._memory]
        for variable, value in zip(variables, [*weights, *memory], strict=True):
            variable.assign(value)

    @contextmanager
    def _predicting(self) -> Iterator[None]:
        own = self.model.get_weights()
        self.model.set_weights(self.weights())
        yield
        self.model.set_weights(own)

    def _forward(self, images: Any, targets: Any, training: bool = False) -> tuple[Any, Any]:
        logits = tf.cast(self.model(images, training=training), tf.float32)
        smoothing = self.recipe.label_smoothing
        smoothed = targets * (1 - smoothing) + smoothing / CLASSES
        if self.recipe.output == "sigmoid":
            losses = tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(smoothed, logits), 1)
        else:
            losses = -tf.reduce_sum(smoothed * tf.nn.log_softmax(logits), 1)
        return losses, tf.argmax(logits, 1) == tf.argmax(targets, 1)

    def _step(self, images: Any, targets: Any, factor: Any, count: Any) -> tuple[Any, Any]:
        with tf.GradientTape() as tape:
            losses, right = self._forward(images, targets, training=True)
            objective = tf.reduce_mean(losses) + sum(self.model.losses)  # Penalties, if any.
        self.updater.apply(tape.gradient(objective, self.trainable), factor, count)
        self.average.update(count)
        return losses, right
