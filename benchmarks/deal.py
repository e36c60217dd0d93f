"""Deal a Kaggle-shaped competition, with its answers, from a folder of idx files.

    python benchmarks/deal.py MNIST_DIR DATA_DIR

Kaggle keeps its own answers secret, so the benchmarks need a deal like this one.
"""

from pathlib import Path

import numpy as np
import typer

from digit_recognizer import Digits, load_digits, one_hot
from digit_recognizer.data.frames import as_table
from digit_recognizer.data.load import load_test_digits
from digit_recognizer.submission import write_submission


def main(idx_dir: Path, data_dir: Path, seed: int = 0, rows: int = 42_000, standard: bool = False):
    """With --standard, the published training and test sets are kept as they are."""
    training, test = load_digits(idx_dir), load_test_digits(idx_dir)
    if not standard:
        both = Digits(
            np.vstack([training.images, test.images]), np.r_[training.labels, test.labels]
        )
        order = np.random.default_rng(seed).permutation(len(both))
        training, test = both[order[:rows]], both[order[42_000:]]
    data_dir.mkdir(parents=True)
    as_table(training).to_csv(data_dir / "train.csv", index=False)
    as_table(Digits(test.images)).to_csv(data_dir / "test.csv", index=False)
    write_submission(data_dir / "solution.csv", one_hot(test.labels))


if __name__ == "__main__":
    typer.run(main)
