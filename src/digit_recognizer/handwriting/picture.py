"""Any picture, as upright 8-bit RGB on an opaque background."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from digit_recognizer.errors import InputError

MAX_PIXELS = 80_000_000
SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff", ".heic", ".heif", ".gif")
_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "HEIF", "GIF")
_ENOUGH_PIXELS = 3_000_000

register_heif_opener()


@dataclass(frozen=True, eq=False)
class Picture:
    colours: np.ndarray  # height x width x 3
    reduction: float = 1  # how many of the original's pixels lie along one of these

    def preview(self) -> "Picture":
        """Small enough to keep one for each picture in a large folder."""
        step = 1 + max(self.colours.shape) // 1001
        return Picture(self.colours[::step, ::step].copy(), self.reduction * step)


def open_picture(source: str | os.PathLike[str] | IO[bytes], name: str) -> Picture:
    with _decoding(name), Image.open(source, formats=_FORMATS) as image:
        _limit(image.width * image.height, name)
        side, share = max(image.size), (_ENOUGH_PIXELS / (image.width * image.height)) ** 0.5
        # A JPEG can be decoded at half or a quarter of its size, in much less time.
        image.draft(None, (int(image.width * share) or 1, int(image.height * share) or 1))
        return Picture(from_image(image, name).colours, side / max(image.size))


def from_image(image: Image.Image, name: str) -> Picture:
    _limit(image.width * image.height, name)
    with _decoding(name):
        image = ImageOps.exif_transpose(image)
        mode = "RGBA" if image.has_transparency_data else "RGB"
        # Pillow would clip 16 bits to 8, instead of scaling them.
        is_ready = image.mode == mode or image.mode[0] in "IF"
        values = np.asarray(image if is_ready else image.convert(mode))
    return from_array(values, name)


@contextmanager
def _decoding(name: str) -> Iterator[None]:
    try:
        # Pillow warns of huge pictures, which are refused here anyway, and of odd metadata.
        with warnings.catch_warnings(action="ignore"):
            yield
    except Image.DecompressionBombError:
        raise _too_large(name) from None
    except UnidentifiedImageError:
        raise InputError(f"{name} is not a picture in {', '.join(_FORMATS)} format.") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError) as error:
        reason = getattr(error, "strerror", None) or f"it is damaged ({error})"
        raise InputError(f"Cannot read {name}: {reason}.") from error


def from_array(values: np.ndarray, name: str) -> Picture:
    """Grey, RGB or RGBA, in whole numbers of up to 16 bits or in fractions."""
    values = values[..., None] if values.ndim == 2 else values
    if (
        values.ndim != 3
        or values.shape[2] > 4
        or not values.size
        or values.dtype.kind not in "buif"
    ):
        raise InputError(f"{name} is not a picture: it is {values.dtype}, shaped {values.shape}.")
    _limit(values.shape[0] * values.shape[1], name)
    if values.dtype != np.uint8:
        most = float(values.max())
        if not (np.isfinite(most) and values.min() >= 0):
            raise InputError(f"{name} has pixels that are negative or not numbers.")
        white = next((top for top in (1, 255, 4095, 65535) if most <= top), most)
        values = np.rint(values * np.float32(255 / white)).astype(np.uint8)
    if values.shape[2] in (2, 4):
        values = _on_background(Image.fromarray(values).convert("RGBA"))
    return Picture(np.repeat(values, 3, axis=2) if values.shape[2] == 1 else values)


def _on_background(image: Image.Image) -> np.ndarray:
    """What is transparent becomes whichever of white and black is further from the rest."""
    counts = np.array(image.convert("L").histogram(image.getchannel("A")))
    is_dark = counts[:128].sum() >= counts[128:].sum()
    background = Image.new("RGB", image.size, "white" if is_dark else "black")
    background.paste(image, mask=image)
    return np.asarray(background)


def _limit(pixels: int, name: str) -> None:
    if pixels > MAX_PIXELS:
        raise _too_large(name)


def _too_large(name: str) -> InputError:
    return InputError(f"{name} is too large: the limit is {MAX_PIXELS // 10**6} million pixels.")
