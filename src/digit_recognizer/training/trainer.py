"""The one training loop, which runs every recipe."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from digit_recognizer.data.augment import augment
from digit_recognizer.data.digits import Digits, one_hot
from digit_recognizer.errors import TrainingError
from digit_recognizer.recipes.recipe import Recipe
from digit_recognizer.runs.checkpoints import HISTORY, Checkpoint, Checkpoints
from digit_recognizer.training.dealer import Dealer
from digit_recognizer.training.learner import Learner

cv2.setNumThreads(0)  # A batch is too small to share out, and TensorFlow wants the cores.


def train_member(
    recipe: Recipe,
    seed: int,
    started: float,
    member: int,
    training: Digits,
    validation: Digits,
    checkpoints: Checkpoints | None = None,
    on_step: Callable[[], object] = lambda: None,
) -> Checkpoint:
    """Train one network, from its latest checkpoint if it has one, and return its last state.

    `started` is the `time.time()` at which the run's clock showed zero.
    """
    total, per_epoch = recipe.total_steps(len(training)), recipe.steps_per_epoch(len(training))
    targets = one_hot(training.answers)
    learner = Learner(recipe, member, int(np.random.default_rng([seed, member]).integers(2**31)))
    dealer = Dealer(recipe, len(training))
    history = np.full((total, len(HISTORY)), np.nan, np.float32)
    first = 0
    if saved := checkpoints and checkpoints.latest():
        learner.restore(saved.weights, saved.memory)
        dealer.queue, dealer.hardness = saved.queue, saved.hardness
        first = saved.step
        history[:first] = saved.history

    def snapshot(done: int) -> Checkpoint:
        weights = learner.weights()
        _require_finite(np.array([each.sum(dtype=float) for each in weights]), "weights", done)
        state = learner.memory(), dealer.queue, dealer.hardness.copy(), history[:done]
        return Checkpoint(weights, *state, seconds=time.time() - started)

    saving: Future[None] | None = None
    with ThreadPoolExecutor(1) as writer, threadpool_limits(1, "blas"):
        for step in range(first, total):
            # Randomness that depends on the step alone lets a resumed run match an unbroken one.
            random = np.random.default_rng([seed, member, step + 1])
            batch = dealer.deal(step, random)
            images = training.images[batch]
            if limits := recipe.augmentation:
                images = augment(images, limits, random, limits.strength(step / total))

            done = step + 1
            factor = recipe.schedule.factor(step, total, per_epoch)
            losses, right = learner.learn(images, targets[batch], factor, done)
            _require_finite(losses, "loss", done)
            dealer.note(batch, losses)

            history[step, :2] = losses.mean(dtype=float), right.mean()
            if len(validation) and recipe.validates_after(done, len(training)):
                history[step, 2:] = learner.assess(validation.images, one_hot(validation.answers))
            if checkpoints and done % recipe.checkpoint_steps == 0 and done < total:
                if saving:
                    saving.result()
                saving = writer.submit(checkpoints.save, snapshot(done))
            on_step()
    return snapshot(total)


def _require_finite(values: np.ndarray, name: str, step: int) -> None:
    if not np.isfinite(values).all():
        raise TrainingError(
            f"The {name} turned NaN or infinite at step {step}. Try a lower learning_rate."
        )
