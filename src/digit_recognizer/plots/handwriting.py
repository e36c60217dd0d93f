"""Figures of a photo on its way to the network."""

from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from digit_recognizer.atomic import replacing
from digit_recognizer.plots.style import GREEN, GREY, RED, new_figure, show_image

if TYPE_CHECKING:
    from digit_recognizer.handwriting.read import Reading

_MOST_SHOWN, _COLUMNS = 60, 10


def steps(title: str, pictures: dict[str, np.ndarray]) -> Figure:
    """Pictures side by side, each under its name."""
    figure, panels = new_figure(title, 1, len(pictures), size=(9, 0.9 + 5 / len(pictures)))
    for panel, (name, picture) in zip(panels, pictures.items(), strict=True):
        show_image(panel, picture * 255 if picture.dtype == bool else picture, name)
        frame = Rectangle((0, 0), 1, 1, transform=panel.transAxes, fill=False, color=GREY, lw=2)
        panel.add_patch(frame)  # White parts would melt into the page.
    return figure


def explanation(reading: "Reading") -> Figure:
    """The boxes on the picture, and under it the 28 x 28 images that the network saw."""
    digits = reading.digits[:_MOST_SHOWN]
    rows = -(-len(digits) // _COLUMNS)
    text = " / ".join(reading.text.split())[:70]
    title = f"Read as {text}, confidence {reading.confidence:.2f}" if digits else "No digit found"
    colours, reduction = reading.picture.colours, reading.picture.reduction
    height, width = colours.shape[0] * reduction, colours.shape[1] * reduction
    tall = min(4.5, 9 * height / width)
    figure, (photo,) = new_figure(title, size=(9, 0.7 + tall + 1.2 * rows))
    photo.remove()
    columns = max(1, min(_COLUMNS, len(digits)))
    grid = figure.add_gridspec(1 + rows, columns, height_ratios=[tall] + [0.9] * rows)
    photo = figure.add_subplot(grid[0, :])
    photo.imshow(colours, extent=(0, width, height, 0))
    photo.set_axis_off()
    for place, digit in enumerate(reading.digits):
        left, top, right, bottom = digit.box
        colour, mark = (GREEN, "") if digit.sure else (RED, "?")
        photo.add_patch(
            Rectangle((left, top), right - left, bottom - top, fill=False, color=colour, lw=2)
        )
        if place < _MOST_SHOWN:
            panel = figure.add_subplot(grid[1 + place // columns, place % columns])
            show_image(panel, digit.image, f"{digit.value}{mark} ({digit.confidence:.2f})", colour)
    return figure


def save_explanation(reading: "Reading", folder: Path) -> Path:
    """Under a name that no file has yet: two folders may each hold a 7.png."""
    stem = Path(reading.path).stem[:100]
    names = (folder / f"{stem}-read{f'-{n}' if n > 1 else ''}.png" for n in count(1))
    file = next(name for name in names if not name.exists())
    with replacing(file) as scratch:
        explanation(reading).savefig(scratch)
    return file
