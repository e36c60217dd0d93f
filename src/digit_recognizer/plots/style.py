"""The look that every figure shares."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's palette, which stays distinct for colour-blind readers.
BLUE, ORANGE, GREEN, RED, GREY = "#0072B2", "#E69F00", "#007A59", "#C8360B", "#666666"


def new_figure(
    title: str, rows: int = 1, columns: int = 1, *, size: tuple[float, float], **options: Any
) -> tuple[Figure, list[Axes]]:
    """A titled figure and its axes, row by row. pyplot is not told, so a notebook shows it once."""
    figure = Figure(figsize=size, dpi=90, layout="constrained")
    figure.suptitle(title, fontweight="bold", parse_math=False)
    axes = list(figure.subplots(rows, columns, squeeze=False, **options).flat)
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def show_image(panel: Axes, image: Any, caption: str = "", colour: str = "black") -> None:
    """Draw a 0-255 image without axes, under a caption."""
    panel.imshow(image, cmap="gray", vmin=0, vmax=255)
    panel.set_title(caption, color=colour, fontsize=10, parse_math=False)
    panel.set_axis_off()


def image_grid(title: str, count: int, columns: int = 10) -> tuple[Figure, list[Axes]]:
    """A figure with `count` small panels."""
    rows = max(1, -(-count // columns))
    figure, panels = new_figure(title, rows, columns, size=(9, 0.4 + (9 / columns + 0.2) * rows))
    for panel in panels:
        panel.set_axis_off()
    return figure, panels[:count]
