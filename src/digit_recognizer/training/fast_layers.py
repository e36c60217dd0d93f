"""Stand-ins, while training, for two Keras layers that are slow on a CPU."""

import math
from typing import Any

import numpy as np

from digit_recognizer.training.backend import keras, tf

_PATTERNS = 4096


class BatchNormalization(keras.layers.BatchNormalization):
    """The same weights and sums in one TensorFlow op, where Keras's own layer takes dozens."""

    def call(self, inputs: Any, training: bool | None = None, mask: Any = None) -> Any:
        if len(inputs.shape) != 4 or self.axis != -1 or not (self.scale and self.center):
            return super().call(inputs, training=training, mask=mask)
        outputs, mean, variance = tf.compat.v1.nn.fused_batch_norm(
            inputs,
            *(weight.value for weight in self.weights),
            epsilon=self.epsilon,
            is_training=bool(training),
            exponential_avg_factor=1 - self.momentum,
        )
        if training:
            self.moving_mean.assign(mean)
            self.moving_variance.assign(variance)
        return outputs


class Dropout(keras.layers.Dropout):
    """Draws a ready-made pattern for each run of 32 values, instead of a number for each value."""

    def call(self, inputs: Any, training: bool = False) -> Any:
        if not (training and self.rate) or self.noise_shape:
            return super().call(inputs, training=training)
        size = math.prod(inputs.shape[1:])
        width = math.gcd(size, 32)
        kept = np.arange(_PATTERNS) >= min(round(self.rate * _PATTERNS), _PATTERNS - 1)
        patterns = np.random.default_rng(0).permuted(
            np.tile(kept / kept.mean(), (width, 1)), axis=1
        )
        choices = tf.random.stateless_uniform(
            (tf.shape(inputs)[0] * (size // width),),
            seed=tf.cast(self.seed_generator.next(), tf.int64),
            maxval=_PATTERNS,
            dtype=tf.int32,
        )
        mask = tf.gather(tf.constant(patterns.T.astype(inputs.dtype.as_numpy_dtype)), choices)
        return inputs * tf.reshape(mask, tf.shape(inputs))


FAST_LAYERS = {"BatchNormalization": BatchNormalization, "Dropout": Dropout}
