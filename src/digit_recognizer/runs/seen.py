"""Recognising images that a model trained on. Kaggle's test images are all in MNIST."""

from hashlib import blake2b, sha256

import numpy as np

from digit_recognizer.data.digits import Digits, Images
from digit_recognizer.errors import InputError


def image_hashes(images: Images) -> np.ndarray:
    digests = (blake2b(image, digest_size=8).digest() for image in np.ascontiguousarray(images))
    return np.frombuffer(b"".join(digests), "<u8")


def fingerprint(*parts: Digits) -> str:
    """Differs if any image or label does, or their order, or how they are split."""
    digest = sha256()
    for part in parts:
        digest.update(np.ascontiguousarray(part.images).ravel().data)
        digest.update(part.answers.astype(np.uint8).data)
    return digest.hexdigest()


def refuse_leak(seen: np.ndarray) -> None:
    """Stop if more test images were `seen` in training than chance duplicates would explain."""
    count, total = int(seen.sum()), len(seen)
    if count > min(max(5, total / 200), total / 4):
        raise InputError(
            f"{count:,} of the {total:,} images to predict are among this model's training images, "
            "so a submission would leak their answers. Kaggle's test.csv is dealt from MNIST: "
            "train on Kaggle's train.csv alone."
        )
