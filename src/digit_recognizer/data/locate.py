"""Finding the training set in a folder or an archive, and the test set that goes with it."""

import re
from collections.abc import Iterator
from pathlib import Path

from digit_recognizer.data.readers.arrays import holds_labels
from digit_recognizer.data.readers.files import File, contents, enter, siblings
from digit_recognizer.data.readers.folders import holds_pictures
from digit_recognizer.errors import InputError

LOOKED_FOR = (
    "train.csv and test.csv; Kaggle's digit-recognizer.zip; MNIST's train-images-idx3-ubyte; "
    "an npz with x_train; subfolders of pictures named 0 to 9"
)
_DEPTH = 2  # As deep as torchvision's MNIST/raw/.
_ARCHIVE = r".*(?<!\.csv)\.(zip|npz)"
_PACKED = r"(\.(gz|bz2|xz|zip))?"
# Names of a training set, the most wanted first: Kaggle's files win over MNIST's.
_TRAINING_NAMES = (
    rf"train\.csv{_PACKED}",
    rf".*train.*\.(csv|tsv){_PACKED}",
    rf".*train.images.idx3.ubyte{_PACKED}",
    r"(x_train|train_images)\.npy",
)


def find_training_set(path: Path) -> File:
    """The file, or the folder of pictures, that `path` stands for."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Looked there for {LOOKED_FOR}.")
    place = enter(path)
    if not place.is_dir():
        return place
    unreadable: list[InputError] = []
    found = list(_walk(contents(place), unreadable))
    for name in _TRAINING_NAMES:
        files = [each for each in found if re.fullmatch(name, each[1].name, re.I)]
        if files := [(depth, file) for depth, file in files if file.is_file()]:
            return _nearest(path, files)

    if unreadable:
        raise unreadable[0]
    if holds_pictures(place):
        return place
    folders = [each for each in found if each[1].is_dir() and holds_pictures(each[1])]
    if folders := [each for each in folders if "train" in each[1].name.lower()] or folders:
        return _nearest(path, folders)
    members = [(depth, file) for depth, file in found if file.is_file() and not holds_labels(file)]
    if path.is_file() and members:  # In an archive, the name of a lone file does not matter.
        return _nearest(path, members)
    raise InputError(f"No training data in {path}. Looked for {LOOKED_FOR}.")


def find_test_set(training_set: File) -> File | None:
    """What lies beside the training set, and is named as it is but for "test"."""
    pattern = re.escape(_unpacked_name(training_set))
    pattern, changes = re.subn("train(ing)?", "(test|testing|t10k)", pattern)
    for each in siblings(training_set) if changes else []:
        if re.fullmatch(pattern, _unpacked_name(each)) and each.is_dir() == training_set.is_dir():
            return each
    return None


def _unpacked_name(file: File) -> str:
    return re.sub(_PACKED + "$", "", file.name.lower())


def _walk(
    files: list[File], unreadable: list[InputError], depth: float = 0
) -> Iterator[tuple[float, File]]:
    """A downloads folder holds all sorts, so what cannot be opened is only noted."""
    for file in files:
        yield depth, file
        is_archive = isinstance(file, Path) and re.fullmatch(_ARCHIVE, file.name, re.I)
        if depth >= _DEPTH or file.name.isdigit() or not (is_archive or file.is_dir()):
            continue
        try:
            if not (folder := enter(file)).is_dir():
                raise InputError(f"{file} is not an archive. Download it again.")
            inside = contents(folder)
        except InputError as error:
            if file.name.startswith("digit-recognizer"):
                raise
            unreadable.append(error)
            continue
        # An unpacked copy beside an archive comes first.
        yield from _walk(inside, unreadable, depth + (1.5 if is_archive else 1))


def _nearest(path: Path, found: list[tuple[float, File]]) -> File:
    """The least deep one. The same file, packed and unpacked, is no dilemma; two others are."""
    least = min(depth for depth, _ in found)
    files = [file for depth, file in found if depth == least]
    if len({(str(file.parent), re.sub(r"\W", "", _unpacked_name(file))) for file in files}) > 1:
        raise InputError(
            f"{path} holds more than one set of digits: {files[0]} and {files[-1]}. Name one."
        )
    return files[0]
