"""Figures of the data."""

import numpy as np
from matplotlib.figure import Figure

from digit_recognizer.data.digits import CLASSES, SIDE, Images, Labels
from digit_recognizer.plots.style import BLUE, image_grid, new_figure, show_image


def grid(images: Images, labels: Labels, title: str = "Digits and their labels") -> Figure:
    figure, panels = image_grid(title, len(images))
    for panel, image, label in zip(panels, images, labels, strict=True):
        show_image(panel, image, str(label))
    return figure


def class_balance(labels: Labels) -> Figure:
    figure, (panel,) = new_figure("Images of each digit", size=(7, 3))
    panel.bar_label(panel.bar(range(CLASSES), np.bincount(labels, minlength=CLASSES), color=BLUE))
    panel.set(xticks=range(CLASSES), xlabel="digit", ylabel="images")
    panel.margins(y=0.12)
    return figure


def pixel_values(image: Images, label: int) -> Figure:
    figure, (panel,) = new_figure(
        f"The {image.size} numbers of one image, labelled {label}", size=(8.5, 8.5)
    )
    panel.imshow(image, cmap="gray", vmin=0, vmax=255)
    for (row, column), value in np.ndenumerate(image):
        colour = "black" if value > 127 else "white" if value else "#999999"
        panel.text(column, row, str(value), color=colour, fontsize=7, ha="center", va="center")
    panel.set(xlabel="column", ylabel="row", xticks=range(0, SIDE, 3), yticks=range(0, SIDE, 3))
    return figure


def labelled_rows(title: str, rows: dict[str, Images]) -> Figure:
    """A strip of images for each name."""
    figure, panels = new_figure(title, len(rows), size=(9, 0.5 + 0.8 * len(rows)))
    for panel, (name, images) in zip(panels, rows.items(), strict=True):
        show_image(panel, np.hstack(list(images)))
        panel.text(-0.01, 0.5, name, ha="right", va="center", transform=panel.transAxes)
    return figure
