"""The public recipes that ours are timed against, each written from its published description.

    python benchmarks/peers.py NAME DATA_DIR OUTPUT_DIR --seed N

Each is a whole CSV-to-submission job in stock float32, as its authors wrote it, and uses nothing
from this project. Its clock covers what ours does: from arrays in memory to trained weights.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import pandas as pd

DEOTTE_EPOCHS, DEOTTE_TIMED_EPOCHS = 45, 3


def keras_io(images, labels, test_images, seed):
    """keras.io's "Simple MNIST convnet"."""
    import keras
    from keras import layers

    keras.utils.set_random_seed(seed)
    start = time.perf_counter()
    model = keras.Sequential(
        [
            keras.Input((28, 28, 1)),
            layers.Conv2D(32, 3, activation="relu"),
            layers.MaxPooling2D(),
            layers.Conv2D(64, 3, activation="relu"),
            layers.MaxPooling2D(),
            layers.Flatten(),
            layers.Dropout(0.5),
            layers.Dense(10, activation="softmax"),
        ]
    )
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    model.fit(images[..., None], labels, batch_size=128, epochs=15, validation_split=0.1, verbose=0)
    seconds = time.perf_counter() - start
    return model.predict(test_images[..., None], batch_size=256, verbose=0).argmax(1), seconds


def train_mnist_fast(images, labels, test_images, seed):
    """tuomaso/train_mnist_fast at 3 epochs, in PyTorch."""
    import torch
    from torch import nn

    epochs, batch_size = 3, 256
    torch.manual_seed(seed)
    torch.optim.Adam([torch.zeros(1)])  # The first optimiser imports much; keep that off the clock.
    start = time.perf_counter()
    mean, deviation = images.mean(), images.std()
    inputs = torch.from_numpy((images - mean) / deviation)[:, None]
    targets = torch.tensor(labels)
    model = nn.Sequential(
        *[nn.Conv2d(1, 24, 5), nn.MaxPool2d(2), nn.ReLU()],
        *[nn.Conv2d(24, 32, 3), nn.MaxPool2d(2), nn.ReLU()],
        *[nn.Flatten(), nn.Linear(800, 256), nn.ReLU(), nn.Linear(256, 10)],
    )
    optimiser = torch.optim.Adam(model.parameters(), betas=(0.7, 0.9))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        0.01,
        epochs=epochs,
        steps_per_epoch=-(-len(inputs) // batch_size),
        cycle_momentum=False,
    )
    for _ in range(epochs):
        for rows in torch.randperm(len(inputs)).split(batch_size):
            optimiser.zero_grad()
            nn.functional.cross_entropy(model(inputs[rows]), targets[rows]).backward()
            optimiser.step()
            schedule.step()
    seconds = time.perf_counter() - start
    with torch.no_grad():
        batches = torch.from_numpy((test_images - mean) / deviation)[:, None].split(batch_size)
        return torch.cat([model(batch).argmax(1) for batch in batches]).numpy(), seconds


def deotte(images, labels, _test_images, seed):
    """One network of Chris Deotte's ensemble, timed for a few epochs and scaled to its 45.

    It makes no submission, because so few epochs say nothing of its accuracy.
    """
    import keras
    from keras import layers

    def block(*arguments, **options):
        convolution = layers.Conv2D(*arguments, activation="relu", **options)
        return [convolution, layers.BatchNormalization()]

    def group(filters):
        halving = block(filters, 5, strides=2, padding="same")
        return [*block(filters, 3), *block(filters, 3), *halving, layers.Dropout(0.4)]

    keras.utils.set_random_seed(seed)
    model = keras.Sequential(
        [
            keras.Input((28, 28, 1)),
            layers.RandomRotation(10 / 360),
            layers.RandomZoom(0.1, 0.1),
            layers.RandomTranslation(0.1, 0.1),
            *[*group(32), *group(64), *block(128, 4), layers.Flatten(), layers.Dropout(0.4)],
            layers.Dense(10, activation="softmax"),
        ]
    )
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    clock = [time.perf_counter()]
    model.fit(
        images[..., None],
        labels,
        batch_size=64,
        epochs=DEOTTE_TIMED_EPOCHS,
        validation_split=0.1,
        verbose=0,
        callbacks=[
            keras.callbacks.LearningRateScheduler(lambda epoch: 1e-3 * 0.95**epoch),
            keras.callbacks.LambdaCallback(
                on_epoch_end=lambda *_: clock.append(time.perf_counter())
            ),
        ],
    )
    first, *later = np.diff(clock)  # Only the first epoch pays for tracing.
    return None, first + np.mean(later) * (DEOTTE_EPOCHS - 1)


PEERS = {"keras.io": keras_io, "train_mnist_fast": train_mnist_fast, "deotte": deotte}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=PEERS)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    def scaled(table):
        return table.to_numpy(np.float32).reshape(-1, 28, 28) / 255

    train = pd.read_csv(options.data / "train.csv")
    labels = train.pop("label").to_numpy()
    test = pd.read_csv(options.data / "test.csv")
    guesses, seconds = PEERS[options.name](scaled(train), labels, scaled(test), options.seed)
    if guesses is not None:
        submission = pd.DataFrame({"ImageId": np.arange(len(guesses)) + 1, "Label": guesses})
        submission.to_csv(options.output / "submission.csv", index=False)
    (options.output / "metrics.json").write_text(json.dumps({"train_seconds": seconds}))


if __name__ == "__main__":
    main()
