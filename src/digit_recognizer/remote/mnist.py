"""Downloading MNIST's four files."""

from pathlib import Path

import pooch
import requests

from digit_recognizer.atomic import writing
from digit_recognizer.console import say
from digit_recognizer.errors import InputError

MIRRORS = (
    "https://ossci-datasets.s3.amazonaws.com/mnist/",
    "https://storage.googleapis.com/cvdf-datasets/mnist/",
)
SHA256 = {
    "train-images-idx3": "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609",
    "train-labels-idx1": "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c",
    "t10k-images-idx3": "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
    "t10k-labels-idx1": "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6",
}


def download_mnist(folder: Path) -> None:
    pooch.get_logger().setLevel("ERROR")
    for name, digest in SHA256.items():
        file = folder / f"{name}-ubyte.gz"
        with writing(file):
            if not file.exists():
                folder.mkdir(parents=True, exist_ok=True)
                _fetch(file, digest)
            elif pooch.file_hash(str(file)) != digest:
                raise InputError(f"{file} exists but is not MNIST's. Move it away and try again.")


def _fetch(file: Path, digest: str) -> None:
    """pooch moves a download into place only once its checksum is right."""
    for mirror in MIRRORS:
        say(f"Downloading {mirror}{file.name}")
        try:
            pooch.retrieve(mirror + file.name, digest, file.name, file.parent, progressbar=True)
        except requests.RequestException as error:
            say(f"That failed: {type(error).__name__}.")
        except ValueError:
            say("That failed: the checksum is not the published one.")
        else:
            return
    raise InputError(f"No mirror gave a good copy of {file.name}. Check your connection.")
