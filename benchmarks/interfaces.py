"""Loading, predicting and checkpointing, each beside its baseline.

    python benchmarks/interfaces.py DATA_DIR

DATA_DIR has train.csv and test.csv. Each time is the median of five tries, taken in turn with
its baseline.
"""

import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import typer
from measure import DIGITS, measure

from digit_recognizer import RECIPES, load_digits, train


def seconds(*works):
    def once(work):
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return np.median([list(map(once, works)) for _ in range(5)], axis=0)


def process(*command):
    """A function that runs the command, and gives its peak megabytes."""
    return lambda: measure(*command, interval=0.03)[1]


def python(code, *arguments):
    return process(sys.executable, "-c", f"import sys; {code}", *arguments)


def ten_times(file, folder):
    header, rows = file.read_bytes().split(b"\n", 1)
    (large := folder / file.name).write_bytes(header + b"\n" + rows * 10)
    return large


def loading(file, large):
    plain, ours, big = seconds(
        partial(pd.read_csv, file), partial(load_digits, file), partial(load_digits, large)
    )
    print(f"load_digits: {ours:.2f} s, {ours / plain:.2f}x pandas.read_csv ({plain:.2f} s)")
    print(f"  ten times the rows: {big / ours:.1f}x the time")
    start = "from digit_recognizer import load_digits"
    extra = python(f"{start}; load_digits(sys.argv[1])", large)() - python(start)()
    pixels = 10 * load_digits(file).images.nbytes / 2**20
    print(f"  and {extra / pixels:.2f}x the pixels' bytes in memory")


def predicting(quick, default, file, large, folder):
    images = load_digits(file).images
    keras = partial(default.keras_model().predict, images, verbose=0)
    ours, usual, wide = seconds(
        partial(default.predict, images), keras, partial(keras, batch_size=256)
    )
    print(f"default's network: {ours:.2f} s, {usual / ours:.1f}x Keras predict ({usual:.2f} s)")
    print(f"  and {wide / ours:.1f}x Keras in batches of 256 ({wide:.2f} s)")
    commands = [
        process(*DIGITS, "predict", quick.folder, each, "--to", folder / "submission.csv")
        for each in (file, large)
    ]
    small, big, plain = seconds(
        *commands, python("import pandas; pandas.read_csv(sys.argv[1])", file)
    )
    print(f"digits predict, quick: {small:.2f} s, {small / plain:.2f}x a process that only reads")
    print(f"  ten times the rows: {big / small:.1f}x the time, in {commands[1]():.0f} MB")


def checkpointing(digits, folder):
    """For the recipe that saves most, and most often. Each save is timed as if training waited."""
    from digit_recognizer.runs.checkpoints import Checkpoints
    from digit_recognizer.training.trainer import train_member

    recipe = replace(RECIPES["averaged"], steps=1000)
    state = train_member(recipe, 0, time.time(), 0, digits, digits[:0])
    (saving,) = seconds(lambda: Checkpoints(folder, 0).save(state))
    between = state.seconds * recipe.checkpoint_steps / recipe.steps
    print(f"a checkpoint of averaged: {1000 * saving:.0f} ms, {saving / between:.1%} of training")


def main(data_dir: Path):
    with tempfile.TemporaryDirectory() as scratch:
        folder, files = Path(scratch), (data_dir / "train.csv", data_dir / "test.csv")
        loading(files[0], ten_times(files[0], folder))
        digits = load_digits(files[0])
        quick, default = (
            train(RECIPES[name].override(epochs=1), digits, digits[:0], folder / name)
            for name in ("quick", "default")
        )
        predicting(quick, default, files[1], ten_times(files[1], folder), folder)
        checkpointing(digits, folder)


if __name__ == "__main__":
    typer.run(main)
