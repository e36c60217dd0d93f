"""Weight updates, on TensorFlow's fused ops: Keras's optimisers take a dozen ops a weight."""

from typing import Any

from digit_recognizer.recipes.recipe import Optimizer
from digit_recognizer.training.backend import tf


def orthogonalise(matrix: Any) -> Any:
    """Push a tall matrix's singular values towards 1, by Muon's Newton-Schulz iteration."""
    matrix /= tf.sqrt(2 * tf.nn.l2_loss(matrix)) + 1e-7
    for _ in range(3):
        gram = tf.matmul(matrix, matrix, transpose_a=True)
        matrix = 3.4445 * matrix + matrix @ (2.0315 * gram @ gram - 4.775 * gram)
    return matrix


class Updater:
    """Applies an `Optimizer` to `weights`. What it remembers between steps is in `variables`."""

    def __init__(self, optimizer: Optimizer, weights: list[Any]) -> None:
        self.optimizer, self.weights = optimizer, weights
        kernels = [index for index, weight in enumerate(weights) if len(weight.shape) > 1]
        # The first kernel meets pixels and the last meets classes; Muon suits neither.
        self.by_muon = kernels[1:-1] if optimizer.kind == "muon" else []
        self.means = [tf.Variable(tf.zeros_like(weight)) for weight in weights]
        self.squares = [tf.Variable(tf.zeros_like(weight)) for weight in weights]
        plain_sgd = [] if optimizer.momentum == 0 else self.means
        self.variables = plain_sgd if optimizer.kind == "sgd" else self.means + self.squares

    def apply(self, gradients: list[Any], factor: Any, count: Any) -> None:
        """Take step number `count`, from 1, at `factor` times the learning rate."""
        optimizer = self.optimizer
        rate = optimizer.learning_rate * factor
        adam_rate = rate * optimizer.adam_share if optimizer.kind == "muon" else rate
        powers = optimizer.momentum**count, optimizer.square_momentum**count
        for index, (weight, gradient) in enumerate(zip(self.weights, gradients, strict=True)):
            if optimizer.weight_decay and len(weight.shape) > 1:
                weight.assign(weight * (1 - optimizer.weight_decay * rate))
            if optimizer.kind == "sgd":
                self._sgd(index, gradient, rate)
            elif index in self.by_muon:
                self._muon(index, gradient, rate)
            else:
                self._adam(index, gradient, adam_rate, powers)

    def _sgd(self, index: int, gradient: Any, rate: Any) -> None:
        if momentum := self.optimizer.momentum:
            gradient = self.means[index].assign(momentum * self.means[index] + gradient)
        weight = self.weights[index].handle
        tf.raw_ops.ResourceApplyGradientDescent(var=weight, alpha=rate, delta=gradient)

    def _muon(self, index: int, gradient: Any, rate: Any) -> None:
        momentum, weight = self.optimizer.momentum, self.weights[index]
        ahead = gradient + momentum * self.means[index].assign(
            momentum * self.means[index] + gradient
        )
        direction = orthogonalise(tf.reshape(ahead, (-1, weight.shape[-1])))
        weight.assign_sub(rate * tf.reshape(direction, weight.shape))

    def _adam(self, index: int, gradient: Any, rate: Any, powers: tuple[Any, Any]) -> None:
        tf.raw_ops.ResourceApplyAdam(
            var=self.weights[index].handle,
            m=self.means[index].handle,
            v=self.squares[index].handle,
            beta1_power=powers[0],
            beta2_power=powers[1],
            lr=rate,
            beta1=self.optimizer.momentum,
            beta2=self.optimizer.square_momentum,
            epsilon=1e-8,
            grad=gradient,
        )


class MovingAverage:
    """A slowly following copy of `weights`. It follows closely at first, to forget the start."""

    def __init__(self, decay: float, weights: list[Any]) -> None:
        self.decay, self.weights = decay, weights
        self.variables = [tf.Variable(weight) for weight in weights]

    def update(self, count: Any) -> None:
        decay = tf.minimum(self.decay, (1 + count) / (10 + count))
        for average, weight in zip(self.variables, self.weights, strict=True):
            average.assign_sub((1 - decay) * (average - weight))
