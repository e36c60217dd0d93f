"""A folder of pictures, with a subfolder for each digit."""

import numpy as np

from digit_recognizer.data.digits import CLASSES, SIDE, Digits, Images
from digit_recognizer.data.readers.files import File, contents, limit_images, opened
from digit_recognizer.errors import InputError

_DIGIT_NAMES = set(map(str, range(CLASSES)))


def holds_pictures(folder: File) -> bool:
    return any(each.name in _DIGIT_NAMES and each.is_dir() for each in contents(folder))


def read_folder(folder: File) -> Digits:
    files, labels = [], []
    for subfolder in filter(lambda each: each.is_dir(), contents(folder)):
        if subfolder.name not in _DIGIT_NAMES:
            raise InputError(f"{subfolder} is not named 0 to 9, so its pictures have no label.")
        pictures = contents(subfolder)
        files += pictures
        labels += [int(subfolder.name)] * len(pictures)
    limit_images(folder, len(files))
    images = np.array([_read_picture(file) for file in files], np.uint8)
    return Digits(images.reshape(-1, SIDE, SIDE), np.array(labels, np.int64))


def _read_picture(file: File) -> Images:
    # Imported here, because OpenCV and Pillow would slow the start of every other reader.
    from digit_recognizer.handwriting.glyph import as_image
    from digit_recognizer.handwriting.ink import find_ink
    from digit_recognizer.handwriting.picture import open_picture

    with opened(file) as stream:
        colours = open_picture(stream, str(file)).colours
    if colours.shape[:2] == (SIDE, SIDE):  # Already prepared, so it is kept exactly.
        grey = np.rint(colours.mean(axis=2)).astype(np.uint8)
        border = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
        return 255 - grey if np.percentile(border, 20) > 127 else grey
    ink = find_ink(colours)
    if not ink.any():
        raise InputError(f"{file} has no digit in it.")
    return as_image(ink)
