"""How well and how fast `digits read` reads.

    python benchmarks/handwriting.py PICTURES_DIR MNIST_DIR

PICTURES_DIR has `digits/` and `numbers/`, each with a folder for each source, of pictures named
`<label>_<n>`. Long numbers are composed from MNIST's test digits, which the model has not seen.
"""

import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import typer
from measure import DIGITS, measure

from digit_recognizer import read
from digit_recognizer.data.load import load_test_digits
from digit_recognizer.handwriting import samples, strokes
from digit_recognizer.handwriting.shapes import Patch

COMPOSED = 200


def real_pictures(folder):
    for file in sorted(folder.glob("*/*/*_*")):
        yield f"{file.parts[-3]}/{file.parts[-2]}", file.name.split("_")[0], file


def long_numbers(mnist_dir):
    mnist, random = load_test_digits(mnist_dir), np.random.default_rng(1)
    for kind, gap, ruled in (("spaced", 12, 0), ("ruled", 12, 55), ("touching", -3, 0)):
        for _ in range(COMPOSED):
            digits = mnist[random.choice(len(mnist), random.integers(4, 11))]
            large = (cv2.resize(image, None, fx=3.5, fy=3.5) > 140 for image in digits.images)
            row = samples.in_a_row([Patch.of(mask).mask for mask in large], gap, random)
            text = "".join(map(str, digits.labels))
            yield f"composed/{kind}", text, samples.photograph(row, ruled=ruled)


def not_digits():
    random = np.random.default_rng(1)
    for _ in range(COMPOSED):
        letter = strokes.draw(random.choice(strokes.NOT_DIGITS), random)
        yield "not digits/letters and signs", "", samples.photograph(letter)
        yield "not digits/scribbles", "", samples.photograph(strokes.scribble(random))


def score(cases):
    for source, label, picture in cases:
        start = time.perf_counter()
        (reading,) = read(picture)
        yield {
            "kind": source.split("/")[0],
            "source": source,
            "right": reading.text == label if label else not reading.sure,
            "sure": reading.sure,
            "sure but wrong": reading.sure and reading.text != label,
            "ms": 1000 * (time.perf_counter() - start),
        }


def summarise(results, by):
    groups = results.groupby(by, sort=False)
    table = groups[["right", "sure", "sure but wrong"]].sum()
    table.insert(0, "pictures", groups.size())
    table.insert(2, "% right", 100 * groups["right"].mean())
    table["median ms"] = groups["ms"].median()
    print(table.round(1).to_string(), end="\n\n")


def time_files(folder):
    photo = samples.photograph(samples.write("2027"))
    photo.save(small := folder / "small.jpg")
    page = np.zeros((3000, 4000), bool)
    mask = samples.write("2027", height=200, pen=12)
    page[200:, 300:][: mask.shape[0], : mask.shape[1]] = mask
    samples.photograph(page, margin=0).save(large := folder / "large.jpg", quality=92)
    for name, file in (("small", small), ("12-megapixel", large)):
        in_batch = pd.DataFrame(score([(name, "2027", file)] * 11))
        whole = [measure(*DIGITS, "read", file)[0] for _ in range(5)]
        print(
            f"A {name} JPEG: {in_batch['ms'].median():.0f} ms in a batch, "
            f"{np.median(whole):.2f} s as a whole process, read right: {in_batch['right'].all()}"
        )


def main(pictures_dir: Path, mnist_dir: Path):
    cases = [*real_pictures(pictures_dir), *long_numbers(mnist_dir), *not_digits()]
    results = pd.DataFrame(score(cases))
    summarise(results, "source")
    summarise(results, "kind")
    with tempfile.TemporaryDirectory() as folder:
        time_files(Path(folder))


if __name__ == "__main__":
    typer.run(main)
